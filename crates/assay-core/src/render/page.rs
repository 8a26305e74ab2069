//! Lines and grids for a terminal.

use anstyle::Style;

use super::{BOLD, DIM, PLAIN, Pen, printable};

pub(super) struct Page {
    pen: Pen,
    pub text: String,
}

impl Page {
    pub(super) fn new(colour: bool) -> Self {
        Self { pen: Pen { colour }, text: String::new() }
    }

    pub(super) fn line(&mut self, indent: usize, parts: &[(Style, &str)]) {
        self.text += &" ".repeat(indent);
        self.text.extend(parts.iter().map(|&(style, text)| self.pen.paint(style, text)));
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }

    pub(super) fn plain(&mut self, indent: usize, text: &str) {
        self.line(indent, &[(PLAIN, text)]);
    }

    pub(super) fn blank(&mut self) {
        self.text.push('\n');
    }

    pub(super) fn heading(&mut self, title: &str) {
        self.blank();
        self.line(2, &[(BOLD.underline(), title)]);
    }

    /// Rows under a header. A column of figures is aligned to the right.
    pub(super) fn grid(&mut self, indent: usize, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let rows: Vec<_> = rows.into_iter().collect();
        let is_figure = |cell: &str| cell == "none" || cell.chars().all(|c| c.is_ascii_digit() || ",.%-".contains(c));
        let layout = header.iter().enumerate().map(|(place, title)| {
            let cells = || rows.iter().map(|row| row[place].as_str());
            let width = cells().chain([*title]).map(|cell| printable(cell).chars().count()).max().unwrap_or(0);
            (width, cells().all(is_figure))
        });
        let layout: Vec<_> = layout.collect();
        let pad = |(cell, &(width, is_right)): (&str, &(usize, bool))| {
            let cell = printable(cell);
            let space = " ".repeat(width - cell.chars().count());
            if is_right { format!("{space}{cell}  ") } else { format!("{cell}{space}  ") }
        };
        self.line(indent, &[(DIM, header.iter().copied().zip(&layout).map(pad).collect::<String>().trim_end())]);
        for row in &rows {
            self.plain(indent, &row.iter().map(String::as_str).zip(&layout).map(pad).collect::<String>());
        }
    }
}
