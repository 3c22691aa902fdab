"""Stored files, tables, worker processes, signals, and text for a terminal."""

from online_games.core.io import storage
from online_games.core.io.frames import data_frame, html_table
from online_games.core.io.processes import Workers, advising_one_job, portable, unpacked
from online_games.core.io.specs import split_spec
from online_games.core.io.termination import sigterm_as_ctrl_c, stop_if_terminated
from online_games.core.io.text import printable, progress_bar, table_text
from online_games.core.records.transcript import MOST_ROUNDS_SHOWN, ONE_SAMPLE, transcript_text
from online_games.core.rounding import Direction, outward, to_decimals
from online_games.display.text import rounds_text
from online_games.tables.options import ReadOptions
