//! The files of a `.context/` knowledge base, and the pages and servers that it cites.
