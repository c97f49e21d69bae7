"""A service that builds an index before it listens."""

import contextlib
import json

from starlette.applications import Starlette


@contextlib.asynccontextmanager
async def lifespan(_):
    lines = [json.dumps({"id": number, "tags": ["a", "b"]}) for number in range(300000)]
    yield {"index": {row["id"]: row for row in map(json.loads, lines)}}


app = Starlette(lifespan=lifespan)
