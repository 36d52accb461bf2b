"""The scenes that are particular to each kind of core: one `Repertoire` a module."""
