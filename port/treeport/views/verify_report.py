"""The results of `verify`, as text and as one self-contained page."""

from html import escape
from typing import Any

from treeport.views.columns_text import aligned

Results = dict[str, Any]

_COLUMNS = {
    "function": "function",
    "cases": "cases",
    "identical": "identical",
    "on_purpose": "differing on purpose",
    "mismatches": "mismatches",
}
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse }
th, td { padding: .15rem .8rem; border-bottom: 1px solid #ddd; text-align: right }
th:first-child, td:first-child { text-align: left }
tr:last-child { font-weight: bold }
pre { background: #f5f5f5; padding: .8rem; white-space: pre-wrap; overflow-wrap: anywhere }
.failed { color: #b00020; font-weight: bold }
"""


def report_text(results: Results) -> str:
    parts = [_source(results), aligned(_table(results), "<>>>>")]
    if reasons := _reasons(results):
        parts.append("\n  ".join(["Differing on purpose (docs/differences.md):", *reasons]))
    parts += [f"{each['function']}:\n{each['explanation']}" for each in _failures(results)]
    return "\n\n".join([*parts, _verdict(results)])


def report_html(results: Results) -> str:
    heading, *rows = _table(results)
    body = [_tag("h1", _verdict(results)), _tag("p", _source(results)), "<table>"]
    body.append(f"<tr>{''.join(_tag('th', cell) for cell in heading)}</tr>")
    for row in rows:
        opening = "<tr>" if row[-1] == "0" else '<tr class="failed">'
        body.append(f"{opening}{''.join(_tag('td', cell) for cell in row)}</tr>")
    body.append("</table>")
    if reasons := _reasons(results):
        items = "".join(_tag("li", reason) for reason in reasons)
        body += [_tag("h2", "Differing on purpose"), f"<ul>{items}</ul>"]
    for each in _failures(results):
        body += [_tag("h2", each["function"]), _tag("pre", each["explanation"])]
        for language in ("matlab", "python"):
            script = _tag("summary", f"The {language} script") + _tag(
                "pre", each["scripts"][language]
            )
            body.append(f"<details>{script}</details>")
    head = f'<meta charset="utf-8"><title>treeport verify</title><style>{_STYLE}</style>'
    return "\n".join(['<!doctype html><html lang="en">', head, *body, "</html>\n"])


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _source(results: Results) -> str:
    if results["mode"] == "recorded":
        return (
            "No Octave was run. This replays the shipped recordings, "
            f"made with GNU Octave {results['octave']}."
        )
    return (
        f"Live GNU Octave {results['octave']} running {results['reference']}: the goldens, then "
        f"up to {results['examples']:,} generated cases a function (seed {results['seed']})."
    )


def _table(results: Results) -> list[list[str]]:
    functions = results["functions"]
    total = {key: sum(each[key] for each in functions) for key in list(_COLUMNS)[1:]}
    rows = [_COLUMNS, *functions, {"function": "total", **total}]
    return [[str(row[key]) for key in _COLUMNS] for row in rows]


def _reasons(results: Results) -> list[str]:
    rows = [row for each in results["functions"] for row in each["rows"]]
    reasons = dict(sorted((row["row"], row["reason"]) for row in rows))
    return [
        f"row {number}: {reason} ({sum(row['cases'] for row in rows if row['row'] == number)})"
        for number, reason in reasons.items()
    ]


def _failures(results: Results) -> list[dict[str, Any]]:
    return [each for each in results["functions"] if each["mismatches"]]


def _verdict(results: Results) -> str:
    failed = ", ".join(each["function"] for each in _failures(results))
    return f"Mismatch in {failed}." if failed else "No mismatch."
