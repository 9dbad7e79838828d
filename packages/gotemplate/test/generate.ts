const words = (text) => text.trim().split(/\s+/);
const INTS = words(
  "0 1 2 3 -1 +7 42 255 0x1F 0o17 017 0b101 1_000 'a' '\\n' '世' 128512 9223372036854775807 $.i $.zero",
);
const FLOATS = words(`0.0 -0.0 .5 1.5 2.5 -0.125 1. 1e3 1e6 123456789.0 1e21 1e-5 0.000123 99.995 999999.5 0x1p-2 1e308
  5e-324 3.141592653589793 $.f`);
const STRINGS = [
  ...words(
    `"" "a" "b" "two" "é世😀" "\\t\\x00\\u00a0" "\\xff\\xc3" "<a&'b'=\\">" "\\\\" "}}" "\\uffff" $.s $.empty $.point.Name`,
  ),
  '"a b+c/d"',
  "`raw\r\n\\n`",
];
const OTHERS =
  words(`true false nil 2i 1-2.5i $.yes $.none $.absent $.list $.words $.nothing $.m $.m.a $.m.a.i $.m.none.x
  $.m.absent.x $.names $.names.z $.names.absent $.ports $.point $.point.Tags $.point.Upper $.point.Nope $.label .i .s
  pointer.X (pointer).Upper`);
const RANGES = words("0 1 3 -1 $.i $.list $.words $.nothing $.m $.names $.ports $.none $.absent $.s $.f");
const NOISE = [...words(`{{ }} - ( ) | . , $ := = " ' \` \\ /* */ _ e x 0 9 i end else nil % [ ] *`), " ", "\n"];

/** Seeded templates: most are sound, and some have a few characters changed. */
export function generate(seed, count) {
  let state = seed;
  function below(limit) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  }
  const pick = (items) => items[below(items.length)];
  const oneOf = (...makers) => pick(makers)();
  const some = (least, most, make, gap = " ") =>
    Array.from({ length: least + below(most - least + 1) }, make).join(gap);
  const atom = () => pick(pick([INTS, FLOATS, STRINGS, OTHERS]));
  const tag = (inside) => `{{${pick(["", " ", "- ", "\n"])}${inside}${pick(["", " ", " -", "\t"])}}}`;

  const flags = () => some(0, 2, () => pick([..."+-# 0"]), "");
  const size = () => pick(["", "", "", "3", "12"]) + pick(["", "", "", ".", ".0", ".2", ".9"]);
  const directive = (verbs) => `%${flags()}${size()}${pick([...verbs])}`;
  const oddDirective = () =>
    pick(words("%d %s %v %% %[2]v %[1]d %[9]d %[x]d %*d %.*f %[2]*[1]d %[1]3d %! % %.3 %[ %é -"));
  const printf = () =>
    oneOf(
      () => `printf "${directive("vdboOxXcqUs")}" ${pick(INTS)}`,
      () => `printf "${directive("veEfFgGxXbd")}" ${pick(FLOATS)}`,
      () => `printf "${directive("vsqxXd")}" ${pick(STRINGS)}`,
      () => `printf "${directive("vvvsdqxtfT")}" ${atom()}`,
      () => `printf "${some(0, 3, oddDirective, "")}" ${some(0, 3, () => pick(["1", "-4", "2.5", '"s"', "nil"]))}`,
    );

  function command(variables, depth) {
    const operand = () =>
      depth > 0 && below(4) === 0 ? `(${pipeline(variables, depth - 1)})` : below(4) ? atom() : pick(variables);
    const alike = pick([INTS, FLOATS, STRINGS, OTHERS]);
    return oneOf(
      operand,
      operand,
      printf,
      printf,
      () => `${pick(words("and or print println html js urlquery list"))} ${some(1, 3, operand)}`,
      () => `${pick(words("not len half $.point.Plus"))} ${operand()}`,
      () => `${pick(words("eq ne lt le gt ge"))} ${pick(alike)} ${below(5) ? pick(alike) : some(0, 2, operand)}`,
      () => `index ${pick(words("$.list $.words $.ports"))} ${some(0, 1, () => pick(words("0 1 3 9 -1 1.0")))}`,
      () => `index ${pick(words("$.m $.names $"))} ${some(1, 2, () => pick(words('"a" "i" "z" "m" "none"')))}`,
      () => `slice ${pick(words('$.s $.list $.words "世界"'))} ${some(0, 3, () => below(4))}`,
      () => pick([`repeat ${pick(INTS)} ${pick(STRINGS)}`, "print pointer", "call adder 1 $.i", "fail"]),
    );
  }

  function pipeline(variables, depth) {
    const stage = () =>
      ` | ${pick(["print", "html", "not", "list 1", "or 0", "and 1", 'printf "%v."', "len", "repeat 2"])}`;
    return command(variables, depth) + (below(4) ? "" : some(1, 2, stage, ""));
  }

  function list(outer, depth, isInRange) {
    const variables = [...outer];
    const value = () => pipeline(variables, 2);
    const body = (more = [], inRange = isInRange) => list([...variables, ...more], depth - 1, inRange);
    const otherwise = () => (below(2) ? "" : tag("else") + body()) + tag("end");
    const simple = [
      () => pick(["text", " ", "\n\t x \r\n", "é}}", "{ "]),
      () => tag(value()),
      () => tag(value()),
      () => pick([tag("pointer"), "{{/* note */}}", " {{- /* a\nb */ -}} "]),
      () => tag(`${pick(["$a", "$b"])} := ${value()}`) + (variables.push("$a") && tag("$a := 1")),
      () => (variables.includes("$a") ? tag(`$a = ${value()}`) + tag("$a") : ""),
      () => (isInRange ? tag(`if ${atom()}`) + tag(pick(["break", "continue"])) + tag("end") : ""),
    ];
    const branch = (word) => () =>
      tag(`${word} ${pick(["", "$c := "])}${value()}`) +
      body(word === "with" ? ["."] : []) +
      some(0, 1, () => tag(`else ${word} ${value()}`) + body()) +
      otherwise();
    const range = () => {
      const [head, ...more] = pick([[""], ["$v := ", "$v"], ["$k, $v := ", "$k", "$v"]]);
      return tag(`range ${head}${pick(RANGES)}`) + body([".", ...more, ...more], true) + otherwise();
    };
    const named = () =>
      pick([tag(`template "d" ${pick(["", atom()])}`), `{{block "b${below(9)}" ${atom()}}}{{.}}{{end}}`]);
    return some(1, 3, () => oneOf(...simple, ...(depth > 0 ? [branch("if"), branch("with"), range, named] : [])), "");
  }

  function damaged(text) {
    const chars = [...text];
    chars.splice(below(chars.length), below(2), below(3) ? pick(NOISE) : "");
    return chars.join("");
  }

  return Array.from({ length: count }, () => {
    let text = below(4) ? `${list(["$.i"], 2, false)}{{define "d"}}[{{.}}{{$}}]{{end}}` : tag(printf());
    if (below(5) === 0) text = damaged(text);
    const [left, right] = below(8)
      ? ["", ""]
      : pick([
          ["[[", "]]"],
          ["<%", "%>"],
        ]);
    if (left) text = text.replaceAll("{{", left).replaceAll("}}", right);
    return { text, missingKey: pick(["default", "zero", "error"]), left, right };
  });
}
