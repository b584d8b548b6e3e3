"""Runs `vktally annotate`, and reads its tables."""

import re
from types import SimpleNamespace

from harness import tool


def number(cell):
    return float(cell.replace(",", "").strip("%>=")) if cell not in ("", "-") else None


def read_table(heading, rows):
    """Numbers end where their headings do, and `text` is what follows the last of them."""
    columns = [(match[0].lower().replace(" ", "_"), match.end())
               for match in re.finditer(r"\w+( \w+)?", heading) if match[0] != "loop"]
    for row in rows:
        starts = [0, *(end for _, end in columns)]
        cells = {name: row[start:end].strip() for (name, end), start in zip(columns, starts)}
        if cells.get("line") != "...":
            yield SimpleNamespace(**{"texture": None, "memory": None, "text": row[starts[-1] + 2:],
                                     "is_lower_bound": cells["share"].startswith(">="),
                                     **{name: number(cell) for name, cell in cells.items()}})


class Listing:
    """`files` maps the title of each text to its shown lines, by number."""

    def __init__(self, text):
        self.text, self.loops, self.files = text, [], {}
        _, totals, *sections, self.notes = text.split("\n\n")
        self.totals = {row[:14].strip(): [number(cell) for cell in row[14:].split()]
                       for row in totals.split("\n")[1:]}
        for section in sections:
            title, heading, *rows = section.split("\n")
            rows = [row for row in rows if not re.match(r"Note|\(and|>= ", row)]
            if title.startswith("Hot loops"):
                self.loops = list(read_table(heading, rows))
            else:
                self.files[title.rsplit(", ", 1)[0]] = {
                    int(row.line): row for row in read_table(heading, rows)}

    @property
    def lines(self):
        lines, = self.files.values()
        return lines

    def line_with(self, text):
        line, = (line for line in self.lines.values() if text in line.text)
        return line


def annotate(*arguments, **options):
    done = tool("annotate", *arguments, **options)
    assert done.stderr == ""
    return Listing(done.stdout)


def refusal(*arguments, **options):
    done = tool("annotate", *arguments, status=2, **options)
    assert done.stdout == "" and done.stderr.count("\n") == 1
    return done.stderr


def read_lcov(text):
    """The executions of each line of each file. Checks each record's own sums."""
    files = {}
    for record in text.split("end_of_record\n")[:-1]:
        name, body, found, hit = re.fullmatch(
            r"TN:\nSF:(.*)\n((?:DA:\d+,\d+\n)+)LF:(\d+)\nLH:(\d+)\n", record).groups()
        lines = {int(line): int(count) for line, count in re.findall(r"(\d+),(\d+)", body)}
        assert (int(found), int(hit)) == (body.count("\n"), sum(map(bool, lines.values())))
        assert name not in files
        files[name] = lines
    return files
