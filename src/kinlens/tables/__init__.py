"""The one reader and writer of users' tables."""

from kinlens.tables.reading import read_table
from kinlens.tables.table import Table
from kinlens.tables.writing import to_csv, write_table

__all__ = ["Table", "read_table", "to_csv", "write_table"]
