import { StreamLanguage } from "@codemirror/language";

/** Highlights a DQDL ruleset. */
export const dqdl = StreamLanguage.define({
  token(stream) {
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^"(?:[^"\\]|\\.)*"?/)) return "string";
    if (stream.match(/^\d+(?:\.\d+)?/)) return "number";
    if (stream.match(/^[A-Z]\w*/)) return "typeName";
    if (stream.match(/^[a-z]\w*/)) return "keyword";
    stream.next();
    return null;
  },
});
