"""All that the parser knows of English: its words, its grammar, and the signs of a title."""
