import "./editor.css";

import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder as placeholderText } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import clsx from "clsx";
import { useEffect, useEffectEvent, useRef, useState } from "react";

import { plainSql } from "./sql";

/** A mistake to underline, by offsets into the text. */
export interface Mark {
  from: number;
  to: number;
  message: string;
  severity?: "error" | "warning";
}

interface CodeEditorProps {
  label: string;
  value: string;
  /** Without it, the text can only be read. */
  onChange?: (value: string) => void;
  /** Keep it the same between renders. By default, SQL that completes nothing. */
  language?: Extension;
  marks?: readonly Mark[];
  placeholder?: string;
  /** The least height. One line has no line numbers. */
  lines?: number;
}

const EDITING: Extension = [
  history(),
  closeBrackets(),
  bracketMatching(),
  autocompletion({ icons: false }),
  // Tab is taken only while completions show, so that it still leaves the editor.
  keymap.of([{ key: "Tab", run: acceptCompletion }, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
];

export function CodeEditor(props: CodeEditorProps) {
  const { label, value, onChange, language = plainSql, marks, placeholder = "", lines = 1 } = props;
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const [settings] = useState(() => new Compartment());
  const readOnly = !onChange;
  const announce = useEffectEvent((text: string) => text !== value && onChange?.(text));

  useEffect(() => {
    const view = new EditorView({
      parent: host.current ?? undefined,
      extensions: [
        settings.of([]),
        syntaxHighlighting(classHighlighter),
        EditorView.lineWrapping,
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && announce(state.doc.toString())),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [settings]);

  useEffect(() => {
    const extensions = [
      language,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      placeholderText(placeholder),
      readOnly ? EditorState.readOnly.of(true) : EDITING,
      lines > 1 ? lineNumbers() : [],
    ];
    editor.current?.dispatch({ effects: settings.reconfigure(extensions) });
  }, [settings, language, label, placeholder, readOnly, lines]);

  useEffect(() => {
    const view = editor.current;
    if (!view || view.state.doc.toString() === value) return;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: value } });
  }, [value]);

  useEffect(() => {
    const view = editor.current;
    if (!view || !marks) return;
    const within = (offset: number) => Math.min(offset, view.state.doc.length);
    const found = marks.map(({ from, to, message, severity = "error" as const }) => ({
      from: within(from),
      to: within(to),
      message,
      severity,
    }));
    view.dispatch(setDiagnostics(view.state, found));
  }, [marks]);

  const style = { "--lines": lines } as React.CSSProperties;
  return <div ref={host} className={clsx("code-editor", { "read-only": readOnly })} style={style} />;
}

/** A mark's offsets, from a line and a column that count characters from 1. It covers the word that starts there. */
export function wordAt(text: string, line: number, column: number): { from: number; to: number } {
  const lines = text.split("\n");
  const above = lines.slice(0, line - 1).reduce((length, { length: next }) => length + next + 1, 0);
  const from = above + [...(lines[line - 1] ?? "")].slice(0, column - 1).join("").length;
  return { from, to: from + (/^(?:[\p{L}\p{N}_.{}]+|.)/u.exec(text.slice(from))?.[0].length ?? 0) };
}
