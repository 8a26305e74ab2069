"""What every tool checks in the flights table, in this order."""

REQUIRED = ["dep_time", "tailnum", "carrier"]
RANGES = [("dep_delay", -30, 720), ("distance", 20, 5000), ("air_time", 20, 600)]
ORIGINS = ["EWR", "JFK", "LGA"]
TAIL_NUMBER = "^N[0-9]{1,5}[A-Z]{0,2}$"
LINKS = [("carrier", "airlines", "carrier"), ("dest", "airports", "faa"), ("tailnum", "planes", "tailnum")]
KEY = ["copy", "year", "month", "day", "carrier", "flight"]

COLUMNS = sorted({*REQUIRED, *(name for name, _, _ in RANGES), "origin", *(name for name, _, _ in LINKS), *KEY})
