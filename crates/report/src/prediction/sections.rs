//! The case-study tables of a prediction, and what they mean.

use super::Predictions;
use crate::analysis::tuning;
use crate::document::{Block, Cell, Document, Section, Table};
use crate::words::{self, agreeing, list};
use crate::{naming, trust};
use linkfold_study::{Axis, Choice, Entity, PlannedModel, Prediction, ScoredPair};

/// A row of a table: a pair in one model's list.
struct Listed<'a> {
    model: &'a str,
    subject: Option<Entity>,
    top: &'a ScoredPair,
}

impl<'a> Predictions<'a> {
    pub fn describe(&self, document: &mut Document) {
        let only_baseline = self.finished().all(|(model, _)| trust::is_baseline(model));
        for (model, prediction) in self.finished() {
            document.findings.extend(self.findings(model, prediction));
            if only_baseline || !trust::is_baseline(model) {
                document.brief.extend(self.briefs(model, prediction));
            }
        }
        document.caveats = self.caveats();

        let all = self.finished().flat_map(|(model, prediction)| {
            (self.lists(prediction)).flat_map(|(subject, pairs)| listed(model, subject, pairs))
        });
        let (overall, by_entity): (Vec<_>, Vec<_>) = all.partition(|row| row.subject.is_none());
        let table = |name, caption: String, rows: &[Listed]| {
            let subject = |row: &Listed| row.subject.map(|entity| self.entity(entity));
            let table = Table::new(name, caption)
                .with("Model", rows.iter().map(|row| Cell::text(row.model)))
                .with(
                    "List",
                    rows.iter()
                        .map(|row| Cell::Text(subject(row).unwrap_or_default())),
                );
            self.with_pairs(table, rows)
        };
        let top = words::count(self.query.top as usize, "best unknown pair");
        let among = match self.query.only.as_slice() {
            [] => String::new(),
            only => format!(" among those of {}", self.entities(only)),
        };
        let first = match overall.is_empty() {
            true => Block::Paragraph("No pair has been ranked.".to_owned()),
            false => {
                let caption =
                    format!("Each model's {top}{among}. Tied pairs share their mean rank.");
                Block::Table(table("predictions", caption, &overall))
            }
        };
        document.sections.push(Section::new("Best pairs", [first]));
        if self.subjects.len() > 1 && !by_entity.is_empty() {
            let each = match self.query.only.is_empty() {
                true => naming::type_name(self.job, Axis::Columns),
                false => "entity".to_owned(),
            };
            let caption = format!("The {top} of each {each}.");
            let blocks = [Block::Table(table(
                "predictions-by-entity",
                caption,
                &by_entity,
            ))];
            document
                .sections
                .push(Section::new(format!("Each {each}"), blocks));
        }
    }

    /// For the terminal: the lists that were asked for, or else the overall one.
    fn briefs(&self, model: &'a PlannedModel, prediction: &'a Prediction) -> Vec<Table> {
        let wanted = |list: &(Option<Entity>, _)| list.0.is_none() == self.query.only.is_empty();
        let brief = |(subject, pairs): (Option<Entity>, _)| {
            let caption = match subject {
                Some(entity) => format!("{}, for {}:", model.name, self.entity(entity)),
                None => format!("{}, over all unknown pairs:", model.name),
            };
            let rows = Vec::from_iter(listed(model, subject, pairs));
            self.with_pairs(Table::new("", caption), &rows)
        };
        self.lists(prediction).filter(wanted).map(brief).collect()
    }

    fn with_pairs(&self, table: Table, rows: &[Listed]) -> Table {
        let mut table = table.with("Rank", rows.iter().map(|row| Cell::Number(row.top.rank)));
        for axis in [Axis::Rows, Axis::Columns] {
            // A side that every list is about has its name in the caption or in "List".
            if rows
                .iter()
                .all(|row| row.subject.is_some_and(|entity| entity.axis == axis))
            {
                continue;
            }
            let names = rows.iter().map(|row| {
                let index = [row.top.pair.row, row.top.pair.column][axis as usize];
                Cell::Text(self.entity(Entity { axis, index }))
            });
            table = table.with(
                words::capitalised(&naming::type_name(self.job, axis)),
                names,
            );
        }
        let mark = |is: Option<bool>| Cell::text(is.map_or("", |is| if is { "yes" } else { "no" }));
        table
            .with("Score", rows.iter().map(|row| Cell::Number(row.top.score)))
            .with(
                "Confirmed",
                rows.iter().map(|row| mark(self.is_confirmed(row.top.pair))),
            )
            .with(
                "Hidden link",
                rows.iter()
                    .map(|row| mark(self.is_hidden_link(row.top.pair))),
            )
    }

    fn entity(&self, entity: Entity) -> String {
        naming::entity(self.job, entity.axis, entity.index as usize)
    }

    fn entities(&self, entities: &[Entity]) -> String {
        list(&Vec::from_iter(entities.iter().map(|&e| self.entity(e))))
    }

    fn findings(&self, model: &PlannedModel, prediction: &'a Prediction) -> Vec<String> {
        let (name, mut findings) = (&model.name, Vec::new());
        let asked = self
            .lists(prediction)
            .skip(usize::from(!self.query.only.is_empty()));
        for (subject, pairs) in asked.take(self.query.only.len().max(1)) {
            if let Some(confirmed) = self.confirmed(pairs) {
                let of = subject.map_or(String::new(), |e| format!(" for {}", self.entity(e)));
                let top = pairs.len();
                findings.push(format!(
                    "The evidence confirms {confirmed} of {name}'s top {top}{of}."
                ));
            }
        }
        for (&entity, own) in self.query.hide.iter().zip(self.recoveries(prediction)) {
            let chance = match own.by_chance {
                Some(links) => format!("; a random list would have {links:.1}"),
                None => " over all lists".to_owned(),
            };
            findings.push(format!(
                "{name} recovers {} of the {} of {} in its top {}{chance}.",
                own.recovered,
                words::count(own.links, "hidden link"),
                self.entity(entity),
                own.top,
            ));
        }
        let options = tuning::options(model);
        if let Some(Choice(option)) = prediction.choice.filter(|_| options.len() > 1) {
            let setting = tuning::describe_choice(&options, option as usize);
            findings.push(format!("Tuning chose {setting} for {name}."));
        }
        findings
    }

    fn caveats(&self) -> Vec<String> {
        let mut caveats = vec![
            "Scores order the pairs of one model, and say nothing of how often it is right: \
             `linkfold run` measures that. Compare each list with degree's, which merely favours \
             well-linked entities."
                .to_owned(),
        ];
        // The last pair's mean rank lies beyond the middle of its tie as far as that is listed.
        let is_cut = |pairs: &[ScoredPair]| {
            let tie = pairs.chunk_by(|a, b| a.rank == b.rank).next_back();
            tie.is_some_and(|tie| tie[0].rank > pairs.len() as f64 - (tie.len() - 1) as f64 / 2.0)
        };
        let cut = self
            .finished()
            .filter(|(_, p)| self.lists(p).any(|list| is_cut(list.1)));
        let cut = Vec::from_iter(cut.map(|(model, _)| &model.name));
        if !cut.is_empty() {
            caveats.push(format!(
                "{} {} a list that ends within a tie. Tied pairs are taken in the order of their \
                 names, so others just as good are left out.",
                list(&cut),
                agreeing(&cut, "has", "each have"),
            ));
        }
        if !self.query.hide.is_empty() {
            let hidden = self.entities(&self.query.hide);
            caveats.push(format!("The links of {hidden} were hidden from training."));
        }
        if self
            .models
            .iter()
            .any(|(model, _)| model.swept_from.is_some())
        {
            let sweep = "The setting of a sweep that does best here is an optimistic pick.";
            caveats.push(sweep.to_owned());
        }
        caveats
    }
}

fn listed<'a>(
    model: &'a PlannedModel,
    subject: Option<Entity>,
    pairs: &'a [ScoredPair],
) -> impl Iterator<Item = Listed<'a>> {
    let model = model.name.as_str();
    pairs.iter().map(move |top| Listed {
        model,
        subject,
        top,
    })
}
