//! Standard output and standard error.

use std::io::{self, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use assay_core::render::printable;
use assay_core::{Error, Project};

/// Whether standard output takes colour: on a terminal, unless `NO_COLOR` or the like says otherwise.
pub fn colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<(), Error> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Io(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, without its styles unless that is a terminal.
fn say(text: &str) {
    // There is nowhere left to report a failure.
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn report_warnings(project: &Project) {
    for warning in project.warnings() {
        say(&format!("{}\n", warning.render(true)));
    }
}

pub fn report_error(error: &Error) {
    let style = AnsiColor::BrightRed.on_default().bold();
    match error {
        Error::Invalid(diagnostics) => say(&diagnostics.render(true)),
        other => say(&format!("{style}error{style:#}: {}", printable(&other.to_string()))),
    }
}
