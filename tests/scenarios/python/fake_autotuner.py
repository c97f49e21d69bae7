"""Stands in for triton.runtime.autotuner: the same method and variable, and a sleep for the work."""

import os
import time
from pathlib import Path


class Autotuner:
    def _bench(self, config):
        time.sleep(0.05)
        return config

    def run(self):
        keeps, choice = os.environ.get("TRITON_CACHE_AUTOTUNING") == "1", Path("choice")
        if not (keeps and choice.exists()):
            best = min(self._bench(config) for config in range(4))
            if keeps:
                choice.write_text(str(best))
