//! The project file, its diagnostics, and the report with its scores and gates.
