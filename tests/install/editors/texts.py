"""Generates JSONC and TOML files in the many ways that people write them."""

import json

from hypothesis import strategies as st

NEWLINES = st.sampled_from([["\n"], ["\r\n"], ["\n", "\r\n"]])
JSON_SCALARS = [
    *("null", "true", "1.0", "1e-7", "-0", "12345678901234567891", '""', '"日本語"', r'"caf\u00e9 \" \\"'),
    *('"// no comment"', '"/* nor this"', '"a,]"', '"}"', '"memstore"', '"\u2028"'),
]
JSON_SPACES = ["", "", " ", "  ", "\t", "\n", "\n  ", "\n\t", "\n\n    ", " \n"]
JSON_COMMENTS = [" // note\n", '// "a": [1,],  \n  ', "/**/", ' /* " } , */ ', "/* two\n // lines */", "\n  // it's\n"]
TOML_VALUES = [
    *("1", "200_000", "nan", "-inf", "true", "1979-05-27 07:32:00Z", "07:32:00", '""', "''", "[]", "{}", "{ }"),
    *('"a # b"', r"'C:\dir\'", r'"\"[x]\\"', '"Zoë"', "[ 1, [2, ']'], ]", '{ a.b = 1, "c}" = [{}] }'),
    '"""\n[servers.memstore]\ncommand = "x"\n"""',
    "'''\n\n[servers]\n# '' '''''",
    '"""a\\\n  \\"""b""""',
    "[\n  1, # one ]\n  # [servers]\n  2\n]",
]
TOML_FILLERS = ["", "", "", "\n", "\n\n", "# note\n", "  \n", "\t# [servers.memstore] '''\n", '\n# "\n']


def pick(draw, choices):
    return draw(st.sampled_from(choices))


def finish(draw, text):
    newlines = draw(NEWLINES)
    first, *lines = text.split("\n")
    text = first + "".join(newlines[number % len(newlines)] + line for number, line in enumerate(lines))
    return (pick(draw, ["", "\ufeff"]) + text).encode()


@st.composite
def jsonc(draw, comments, trailing_commas):
    """The bytes of a file, and the values in it."""
    gaps = pick(draw, [[""], ["", " "], JSON_SPACES, JSON_SPACES + JSON_COMMENTS * comments])

    def gap():
        return pick(draw, gaps)

    def enclose(pair, parts):
        comma = pick(draw, ["", "," + gap()]) if parts and trailing_commas else ""
        return pair[0] + (",".join(gap() + part + gap() for part in parts) or gap()) + comma + pair[1]

    def table(makers):
        keys = draw(st.lists(st.sampled_from([*makers, "a", "b//", "é"]), unique=True, max_size=4))
        members = {key: makers.get(key, anything)() for key in keys}
        spell = pick(draw, [json.dumps, lambda key: json.dumps(key, ensure_ascii=False).replace("s", r"\u0073")])
        parts = [f"{spell(key)}{gap()}:{gap()}{text}" for key, (text, _) in members.items()]
        return enclose("{}", parts), {key: value for key, (_, value) in members.items()}

    def array(make):
        items = [make() for _ in range(draw(st.integers(0, 3)))]
        return enclose("[]", [text for text, _ in items]), [value for _, value in items]

    def literal(choices):
        text = pick(draw, choices)
        return text, json.loads(text)

    def scalar():
        return literal(JSON_SCALARS)

    def anything():
        return pick(draw, [scalar, scalar, scalar, lambda: array(scalar), lambda: table({})])()

    def or_null(make, *arguments):
        return lambda: make(*arguments) if draw(st.integers(0, 5)) else ("null", None)

    def group():
        return literal(['{"hooks": [{"command": "lint"}]}', '{ "hooks":[ ] }', '"odd"', "null"])

    if draw(st.integers(0, 12)) == 12:
        return finish(draw, gap() + pick(draw, ["", "// the end" * comments])), {}
    text, values = table(
        {
            "hooks": or_null(table, {"Stop": or_null(array, group), "Start": or_null(array, group)}),
            "servers": or_null(table, {}),
            "permissions": or_null(table, {"allow": or_null(array, lambda: literal(['"search"', '"Bash"']))}),
            "version": lambda: literal(["1", "2"]),
        }
    )
    return finish(draw, gap() + text + gap()), values


@st.composite
def toml(draw):
    def line(text):
        return pick(draw, TOML_FILLERS) + pick(draw, ["", "", "  "]) + text + pick(draw, ["", "", " ", " # [x]"]) + "\n"

    def assign(key):
        return key + pick(draw, [" = ", "=", "\t=  "]) + pick(draw, TOML_VALUES)

    def some(choices):
        return draw(st.lists(st.sampled_from(choices), unique=True, max_size=4))

    def body():
        return [line(assign(key)) for key in some(["a", "b.c", '"d.e"', "'[f]'"])]

    servers = pick(draw, ["servers", '"servers"', "'servers'", r'"\u0073ervers"'])
    top, headers = body(), ['[projects."/home/a ]b"]', "[[jobs]]", "[[ jobs ]]", "[servers-old.memstore]"]
    match pick(draw, ["tables", "dotted", "inline"]):
        case "tables":
            headers += [f"[{servers}]", f"[{servers}.notes]", f"[ {servers} . notes . env ]", "[servers.memstore-x]"]
        case "dotted":
            top += [line(assign(f"{servers}.{key}")) for key in some(["notes.command", "notes . args", "x"])]
        case "inline":
            space = pick(draw, ["", " "])
            parts = f",{space}".join(map(assign, some(["notes", "x.y", "x.z"])))
            top.append(line(f"{servers} = {{{space}{parts}{space}}}"))
    if allow := pick(draw, ["", "", "[]", "[ ]", '["Bash"]', '[\n  "Bash", # mine\n]', "[ # none\n]", "['search']"]):
        top.append(line(f"permissions.allow = {allow}"))
    sections = [line(header) + "".join(body()) for header in some(headers)]
    text = "".join([*draw(st.permutations(top)), *sections, pick(draw, TOML_FILLERS)])
    return finish(draw, pick(draw, [text, text.removesuffix("\n")]))
