"""The Office Open XML container: parts, relationships and streamed sheets."""
