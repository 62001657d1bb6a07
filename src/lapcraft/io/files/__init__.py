"""Reading users' files within limits, and writing ours atomically, with nothing lost."""

from lapcraft.io.files.decoding import decode
from lapcraft.io.files.inputs import allow_rewriting, keeping_inputs, note_input, unnoted
from lapcraft.io.files.paths import Source, as_path, check_inside, confined_to, file_beside
from lapcraft.io.files.reading import MAX_FILE_BYTES, read_bytes, read_json, read_text, read_yaml
from lapcraft.io.files.renaming import FileHeldError
from lapcraft.io.files.writing import (
    check_new,
    check_writable,
    make_folder,
    marked_texts,
    remove,
    replacing,
    sweep_partial_files,
    together,
    write_text,
)

__all__ = [
    "MAX_FILE_BYTES",
    "FileHeldError",
    "Source",
    "allow_rewriting",
    "as_path",
    "check_inside",
    "check_new",
    "check_writable",
    "confined_to",
    "decode",
    "file_beside",
    "keeping_inputs",
    "make_folder",
    "marked_texts",
    "note_input",
    "read_bytes",
    "read_json",
    "read_text",
    "read_yaml",
    "remove",
    "replacing",
    "sweep_partial_files",
    "together",
    "unnoted",
    "write_text",
]
