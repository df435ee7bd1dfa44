"""Finding the lines that begin statements. Each of them ends in a comment that says `yes`."""

import pytest

from rolling import languages
from rolling.languages import statements
from rolling.languages.source import blanked

GO = """\
package shop

type Row struct {
	item string
}

var prices = map[string]func() int{
	"tea": func() int {
		return 3 // yes
	},
}

func total(
	rows []Row,
) (sum int) {
	// A comment.
	var last Row
	note := `a // yes
text` + // part of the one above
		"more"
rows:
	for _, row := range []Row{ // A probe here would take the label.
		{
			item: "tea",
		},
	} {
		switch row.item { // yes
		case
			"tea",
			"jam":
			continue rows // yes
		default:
			sum++ // yes
		}
		if sum > 1 && // yes
			sum < 9 {
			last = Row { // yes
				"unformatted",
			}
		} else {
			log(note, // yes
				last)
		}
	}
	return sum // yes
}
"""
TYPESCRIPT = """\
"use client";
import {
  rate,
} from "./rate";

export interface Row {
  item: string;
  size(): number;
}
type Maker = () => {
  make(): Row;
};
export const limit = 3; // yes

export class Cart extends base() {
  rows: Row[] = [];
  total(
    year: number,
  ): Promise<number> {
    let sum: number;
    const options = { // yes
      year,
      each(row) {
        return row // yes
          .item
      },
    }
    if (year) // yes
      sum = rate( // yes
        options,
      );
    else {
      sum = year // yes
        ? 1
        : 2;
    }
    switch (sum) { // yes
      case 1:
        break; // yes
      default: {
        throw new Error(); // yes
      }
    }
    try {
      rows.forEach((row) => { // yes
        sum += row; // yes
      });
    } catch {
      return ( // yes
        <p>
          text
        </p>
      );
    }
  }
}
export { limit as most };
"""
RUBY = """\
def total(rows) # yes
  # A comment.
  if rows.empty? # yes
    log( # yes
      rows,
      1
    )
  else
    rows.each do |row| # yes
      row # yes
        .add
    end
  end
  { # yes
    sum: rate,
  }
end
"""


@pytest.mark.parametrize(
    ("path", "text", "find"),
    [
        ("a.go", GO, statements.in_go),
        ("a.tsx", TYPESCRIPT, statements.in_javascript),
        ("a.rb", RUBY, statements.in_ruby),
    ],
    ids=["go", "typescript", "ruby"],
)
def test_comments_declarations_and_continuations_begin_no_statement(path, text, find):
    found = find(text, blanked(text, languages.of(path).syntax))
    lines = text.split("\n")
    assert [lines[number - 1] for number in found] == [row for row in lines if row.endswith("yes")]
