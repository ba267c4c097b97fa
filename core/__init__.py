"""Everything DBE Atlas does, apart from drawing pages. Never imports Streamlit."""

import os

__version__ = "1.1.0"

# Files are worked on side by side, in threads of ours. Polars threads for every core on top of
# those spend their time waiting for each other.
os.environ.setdefault("POLARS_MAX_THREADS", str(max(1, (os.cpu_count() or 2) // 2)))
