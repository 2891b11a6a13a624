"""When a watched folder last brought something for each object."""

import time
from collections.abc import Iterable

from astroclf_core.store.database import Database, put_rows
from astroclf_core.store.tables import arrivals


def note_arrivals(database: Database, keys: Iterable[int]) -> None:
    with database.writing(arrivals) as connection:
        put_rows(connection, arrivals, [(key, time.time()) for key in keys])
