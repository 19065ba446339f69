"""Writes one table as Parquet in each codec, page version and encoding. Needs pyarrow."""
from pathlib import Path

import pyarrow
import pyarrow.parquet

TABLE = pyarrow.Table.from_pylist(
    [
        {
            "question": f"what is in box {index}",
            "answers": ["rye", "oats"][: 1 + index % 2],
            "title": index // 10,
            "text": None if index % 7 == 3 else f"Box {index // 10} holds rye.",
            "answerable": True,
        }
        for index in range(24)
    ]
)
DELTAS = {"question": "DELTA_BYTE_ARRAY", "text": "DELTA_LENGTH_BYTE_ARRAY", "title": "DELTA_BINARY_PACKED"}
WAYS = {
    "none": {},
    "none-v2": {"data_page_version": "2.0"},
    "none-deltas": {"data_page_version": "2.0", "use_dictionary": False, "column_encoding": DELTAS},
    "none-checksums": {"write_page_checksum": True},
    "snappy": {"row_group_size": 16},
    "gzip": {"use_dictionary": False},
    "brotli": {},
    "lz4": {},
    "zstd-v2": {"data_page_version": "2.0"},
}
for name, options in WAYS.items():
    path = Path(__file__).parent / f"{name}.parquet"
    options = {"data_page_version": "1.0", **options}
    pyarrow.parquet.write_table(TABLE, path, compression=name.split("-")[0], store_schema=False, **options)
