"""Tables: delimited text, workbooks, Parquet, Stata and JSON Lines."""
