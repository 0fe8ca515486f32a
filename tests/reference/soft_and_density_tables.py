"""Writes the tables that soft_and_density.R reads: `python soft_and_density_tables.py FOLDER`."""

import sys
from pathlib import Path

import pandas as pd

TESTS = Path(__file__).parents[1]
sys.path.insert(0, str(TESTS))

import shaped_tables  # noqa: E402


def tables():
    """The penguins' four measures, and seeded synthetic tables."""
    penguins = pd.read_csv(TESTS.parent / "workbook_templates" / "penguins.csv")
    return {
        "penguins": penguins.filter(regex="_mm$|_g$").dropna(),
        "long_clouds": shaped_tables.long_clouds(count=240)[0],
        "moons": shaped_tables.moons(count=240)[0],
        "survey": shaped_tables.survey(count=300, questions=6)[0],
        "survey_with_gaps": shaped_tables.survey(seed=1, count=300, questions=6, gaps=0.1)[0],
    }


if __name__ == "__main__":
    for name, table in tables().items():
        table.to_csv(Path(sys.argv[1]) / f"{name}.csv", index=False)
