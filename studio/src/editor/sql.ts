import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  insertCompletionText,
} from "@codemirror/autocomplete";
import { SQLDialect } from "@codemirror/lang-sql";
import { syntaxTree } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Decoration, type EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

const KEYWORDS = `all and as asc between by case cast cross desc distinct else end except exists false filter from full
  group having ilike in inner intersect interval is join left like limit not null on or order outer over partition
  qualify right rlike select then true try_cast union using when where with`.split(/\s+/);
const HIGHLIGHTED_FUNCTIONS =
  `abs avg ceil coalesce concat contains count count_if current_date date_diff date_trunc ends_with
  floor greatest lag lead least length lower max median min now nullif rank regexp_full_match regexp_matches replace
  round row_number split_part starts_with stddev substring sum trim upper`.split(/\s+/);

const { language } = SQLDialect.define({
  keywords: KEYWORDS.join(" "),
  builtin: HIGHLIGHTED_FUNCTIONS.join(" "),
  types: "integer float decimal boolean date timestamp string varchar",
  identifierQuotes: '"`',
});

const slotMatcher = new MatchDecorator({ regexp: /\{\{[^{}]+\}\}/g, decoration: Decoration.mark({ class: "slot" }) });
const slotMarks = ViewPlugin.define(
  (view) => ({
    marks: slotMatcher.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = slotMatcher.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);

export const plainSql: Extension = [language, slotMarks];

export interface KnownColumn {
  name: string;
  type?: string | null;
}

/** What may be completed. */
export interface Vocabulary {
  /** The monitored table's columns. */
  columns: readonly KnownColumn[];
  /** Whether `{{slots}}` may stand here, as in a rule and not in a filter. */
  slots?: boolean;
  tables?: readonly string[];
  functions?: readonly string[];
  /** The tables of declared joins, by alias. */
  aliases?: Record<string, string>;
  columnsOf?: (table: string) => Promise<readonly KnownColumn[]>;
}

export function sqlWith(vocabulary: Vocabulary): Extension {
  return [plainSql, language.data.of({ autocomplete: (context: CompletionContext) => complete(context, vocabulary) })];
}

/** The slots that a text uses, other than the table itself. */
export function slotsIn(text: string): string[] {
  const names = [...text.matchAll(/\{\{\s*([\p{L}\p{N}_]+)\s*\}\}/gu)].map(([, name = ""]) => name);
  return [...new Set(names)].filter((name) => name !== "input_view");
}

async function complete(context: CompletionContext, known: Vocabulary): Promise<CompletionResult | null> {
  if (/String|Comment/.test(syntaxTree(context.state).resolveInner(context.pos, -1).name)) return null;
  const text = context.state.doc.toString();

  const slot = known.slots && context.matchBefore(/\{\{\w*/);
  if (slot) {
    const typed = slot.text.slice(2);
    const used = [...slotsIn(text).filter((name) => name !== typed), "input_view"].map((name) => ({ name }));
    const columns = known.columns.filter(({ name }) => /^\w+$/.test(name) && !used.some((it) => it.name === name));
    const options = [...used, ...columns].map((it) => ({ ...option(it), apply: fillSlot }));
    return { from: slot.from + 2, options };
  }

  const table = context.matchBefore(/\b(?:from|join)\s+[\w.]*/i);
  if (table) {
    const options: Completion[] = (known.tables ?? []).map((label) => ({ label, detail: "table" }));
    if (known.slots) options.push({ label: "{{input_view}}", detail: "the checked table", boost: 1 });
    return { from: table.from + table.text.search(/[\w.]*$/), options, validFor: /^[\w.]*$/ };
  }

  const member = context.matchBefore(/\w+\.\w*/);
  if (member) {
    const [alias = ""] = member.text.split(".");
    const name = tableOf(alias, text, known);
    if (!name) return null;
    const columns = name === "{{input_view}}" ? known.columns : await known.columnsOf?.(name).catch(() => []);
    return { from: member.from + alias.length + 1, options: (columns ?? []).map(option), validFor: /^\w*$/ };
  }

  const word = context.matchBefore(/[A-Za-z_]\w*/);
  if (!word && !context.explicit) return null;
  const options = [
    ...known.columns.map((column) => ({ ...option(column), boost: 1 })),
    ...(known.functions ?? []).map((label) => ({ label, detail: "function" })),
    ...KEYWORDS.map((keyword) => ({ label: keyword.toUpperCase() })),
  ];
  return { from: word?.from ?? context.pos, options, validFor: /^\w*$/ };
}

/** It also takes the rest of the name and the closing braces, which the editor may have put there. */
function fillSlot(view: EditorView, { label }: Completion, from: number, to: number) {
  const rest = /^\w*\}{0,2}/.exec(view.state.sliceDoc(to, view.state.doc.lineAt(to).to))?.[0] ?? "";
  view.dispatch(insertCompletionText(view.state, `${label}}}`, from, to + rest.length));
}

function option({ name, type }: KnownColumn): Completion {
  const apply = /^[A-Za-z_]\w*$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
  return { label: name, detail: type ?? undefined, apply };
}

function tableOf(alias: string, text: string, { aliases = {}, tables = [] }: Vocabulary): string | undefined {
  if (Object.hasOwn(aliases, alias)) return aliases[alias];
  const named = new RegExp(String.raw`\b(?:from|join)\s+([\w.]+|\{\{input_view\}\})\s+(?:as\s+)?${alias}\b`, "i");
  const written = named.exec(text)?.[1] ?? alias;
  return ["{{input_view}}", ...tables].find((table) => table === written || table.endsWith(`.${written}`));
}
