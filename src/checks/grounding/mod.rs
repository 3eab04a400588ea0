//! The grounding pass: do the sources that a knowledge base cites still say what it read?
