//! A chart of layouts against patterns, as an SVG that stands alone.
//!
//! It has a line for each layout and a panel of bars for each pattern. It paints its own background,
//! so that it reads the same on a light page and a dark one.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use serrate::layouts::{Pattern, Storage};

const WIDTH: i32 = 964;
const MARGIN: i32 = 24;
const HEADER: i32 = 104;
const FOOTER: i32 = 56;
const NAMES: i32 = 136;
const GUTTER: i32 = 12;
const LINE: i32 = 30;

const INK: RGBColor = RGBColor(0x1f, 0x23, 0x28);
const FAINT_INK: RGBColor = RGBColor(0x59, 0x63, 0x6e);
const EDGE: RGBColor = RGBColor(0xd1, 0xd9, 0xe0);
const TRACK: RGBColor = RGBColor(0xf1, 0xf3, 0xf6);
const RAGGED: RGBColor = RGBColor(0x86, 0xbc, 0xf2);
const RECTANGLE: RGBColor = RGBColor(0xf6, 0xb8, 0x73);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub struct Chart {
    pub title: String,
    pub subtitle: String,
    pub bars: Vec<Bar>,
}

pub struct Bar {
    pub storage: Storage,
    pub pattern: Pattern,
    /// `None` if the case was skipped.
    pub figures: Option<Figures>,
    pub wins: bool,
}

#[derive(Clone, Copy)]
pub struct Figures {
    pub microseconds: f64,
    pub share_of_limit: f64,
}

impl Chart {
    pub fn to_svg(&self) -> Result<String> {
        let layouts = self.among(Storage::ALL, |bar| bar.storage);
        let patterns = self.among(Pattern::ALL, |bar| bar.pattern);
        let height = HEADER + LINE * layouts.len() as i32 + FOOTER;

        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, (WIDTH as u32, height as u32));
        let area = area.into_drawing_area();
        area.fill(&WHITE)?;
        area.draw(&Rectangle::new([(0, 0), (WIDTH, height)], EDGE.stroke_width(2)))?;
        write(&area, &self.title, (MARGIN, 30), font(18, FontStyle::Bold, INK))?;
        write(&area, &self.subtitle, (MARGIN, 55), font(13, FontStyle::Normal, FAINT_INK))?;
        for (line, layout) in (0..).zip(&layouts) {
            let middle = HEADER + LINE * line + LINE / 2;
            write(&area, layout.name(), (MARGIN, middle), font(13, FontStyle::Normal, INK))?;
        }
        let grid = area.margin(HEADER, FOOTER, MARGIN + NAMES, MARGIN - GUTTER);
        for (panel, &pattern) in grid.split_evenly((1, patterns.len())).iter().zip(&patterns) {
            let above = (panel.get_base_pixel().0, HEADER - 12);
            write(&area, pattern.name(), above, font(13, FontStyle::Bold, INK))?;
            self.draw_panel(&panel.margin(0, 0, 0, GUTTER), pattern, &layouts)?;
        }
        self.draw_legend(&area, height - FOOTER / 2)?;
        area.present()?;
        drop((grid, area));
        Ok(svg)
    }

    /// Those of `all` that some bar has.
    fn among<T: Copy + PartialEq>(&self, all: &[T], of: impl Fn(&Bar) -> T) -> Vec<T> {
        all.iter().copied().filter(|&one| self.bars.iter().any(|bar| of(bar) == one)).collect()
    }

    fn draw_panel(&self, panel: &Area, pattern: Pattern, layouts: &[Storage]) -> Result<()> {
        for (line, &layout) in panel.split_evenly((layouts.len(), 1)).iter().zip(layouts) {
            let bar = self.bars.iter().find(|bar| (bar.storage, bar.pattern) == (layout, pattern));
            bar.map_or(Ok(()), |bar| bar.draw(&line.margin(3, 3, 0, 0)))?;
        }
        Ok(())
    }

    fn draw_legend(&self, area: &Area, y: i32) -> Result<()> {
        let style = || font(12, FontStyle::Normal, FAINT_INK);
        for (x, name, colour) in [(MARGIN, "ragged", RAGGED), (MARGIN + 76, "padded", RECTANGLE)] {
            area.draw(&Rectangle::new([(x, y - 6), (x + 12, y + 6)], colour.filled()))?;
            write(area, name, (x + 18, y), style())?;
        }
        let mut key =
            String::from("Longer is faster: bytes per second, out of the device's limit.");
        if self.bars.iter().any(|bar| bar.wins) {
            key += " Outlined: the fastest on whole rows.";
        }
        write(area, &key, (MARGIN + 168, y), style())
    }
}

impl Bar {
    fn draw(&self, track: &Area) -> Result<()> {
        let (width, height) = track.dim_in_pixel();
        let (width, height) = (width as i32, height as i32);
        let label_at = (6, height / 2);
        let Some(Figures { microseconds, share_of_limit }) = self.figures else {
            return write(track, "skipped", label_at, font(12, FontStyle::Italic, FAINT_INK));
        };
        let reaching = |x, style| Rectangle::new([(0, 0), (x, height)], style);
        let colour = if self.storage.is_rectangle() { RECTANGLE } else { RAGGED };
        track.draw(&reaching(width, TRACK.filled()))?;
        track
            .draw(&reaching((share_of_limit * f64::from(width)).ceil() as i32, colour.filled()))?;
        if self.wins {
            track.draw(&reaching(width, INK.stroke_width(2)))?;
        }
        let weight = if self.wins { FontStyle::Bold } else { FontStyle::Normal };
        write(track, &duration(microseconds), label_at, font(12, weight, INK))
    }
}

/// In one unit, so that neighbours compare at a glance.
fn duration(microseconds: f64) -> String {
    if microseconds < 99.95 {
        format!("{microseconds:.1} µs")
    } else {
        format!("{} µs", indicatif::HumanCount(microseconds.round() as u64))
    }
}

fn font(pixels: u8, style: FontStyle, colour: RGBColor) -> TextStyle<'static> {
    // The SVG backend divides every size by this.
    let font = FontDesc::new(FontFamily::SansSerif, f64::from(pixels) * 1.24, style);
    font.color(&colour).pos(Pos::new(HPos::Left, VPos::Center))
}

fn write(area: &Area, text: &str, at: (i32, i32), style: TextStyle) -> Result<()> {
    // The backend escapes markup, but XML has no way at all to hold these.
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), "�");
    Ok(area.draw(&Text::new(text, at, style))?)
}
