"""Games, transcripts and trees as text and as pictures."""
