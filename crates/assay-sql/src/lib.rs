//! Rule SQL: slots, the read-only guard, dialects and name binding.
