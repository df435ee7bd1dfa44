"""Each module here but `common` has `measure() -> list[Row]`."""
