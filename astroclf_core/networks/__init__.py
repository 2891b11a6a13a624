"""torch modules and the one training loop: arrays in, arrays out."""

import os

# Each step frees and allocates its activations anew. In small pages, faulting them in again takes
# a fifth of the time on a CPU. torch reads this, on Linux, at its first allocation.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
