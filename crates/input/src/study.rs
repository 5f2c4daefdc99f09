//! Reads the files of a study and puts them together.

use crate::catalog::Catalog;
use crate::error::{ErrorKind, InputError, Result, in_file, malformed, mismatch};
use crate::limits::STUDY_BYTES;
use crate::links::{Matches, assemble, bases, either_way_round, orient};
use crate::names::{Matching, trim};
use crate::relation::Relation;
use crate::shape::{Keys, Roster, read_labels};
use crate::similarity::{self, Subjects};
use crate::spec::{Layout, LinksSpec, Source, Spec};
use crate::table::{decode, load};
use crate::words::quoted;
use crate::{folds, leak};
use linkfold_study::{
    About, Background, Dataset, Entities, EntityType, Links, ListedFold, Scheme, SideRelation,
    Study, Supplied, Validation,
};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A study, and how each of its files was read.
pub struct Reading {
    pub study: Study,
    pub files: Vec<Account>,
}

pub struct Account {
    /// What the file is to the study, such as "the target".
    pub role: String,
    pub path: PathBuf,
    pub description: String,
}

pub fn read_study(path: &Path) -> Result<Study> {
    Ok(read(path)?.study)
}

pub fn read(path: &Path) -> Result<Reading> {
    in_file(path, || {
        let text = decode(load(path, &STUDY_BYTES)?, None).map_err(|error| InputError {
            cause: "a study file must be saved as UTF-8 text".to_owned(),
            ..error
        })?;
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        read_spec(&Spec::parse(&text, path.parent().unwrap_or(path))?)
    })
}

pub(crate) fn read_spec(spec: &Spec) -> Result<Reading> {
    let mut reader = Reader::new(spec, false);
    match reader.read() {
        // Only the other files show that the target lies the other way round.
        Err(error) if error.kind == ErrorKind::Mismatch && reader.target_is_unoriented => {
            let turned = Reader::new(spec, true).read();
            turned.map_err(|other| {
                if other.kind == ErrorKind::Mismatch {
                    error
                } else {
                    other
                }
            })
        }
        result => result,
    }
}

struct Reader<'a> {
    spec: &'a Spec,
    turn_target: bool,
    target_is_unoriented: bool,
    catalogs: Vec<Catalog>,
    about: About,
    files: Vec<Account>,
}

impl<'a> Reader<'a> {
    fn new(spec: &'a Spec, turn_target: bool) -> Self {
        let catalog = |type_name: &String| Catalog::new(type_name, spec.matching);
        Self {
            spec,
            turn_target,
            target_is_unoriented: false,
            catalogs: spec.types.iter().map(catalog).collect(),
            about: About {
                exact_names: spec.matching == Matching::Exact,
                ..About::default()
            },
            files: Vec::new(),
        }
    }

    fn read(&mut self) -> Result<Reading> {
        let spec = self.spec;
        self.read_lists()?;
        let mut admitted = Vec::new();
        for (nth, links) in self.link_files().enumerate() {
            admitted.push(in_file(&links.source.path, || self.admit(links, nth == 0))?);
        }
        let entities = self.settle();
        let mut relations = Vec::new();
        for (nth, (links, admitted)) in self.link_files().zip(admitted).enumerate() {
            let assemble = || self.assemble(links, nth, admitted, &entities);
            relations.push(in_file(&links.source.path, assemble)?);
        }
        let mut target = relations.remove(0).links;
        let (validation, listed_folds) = self.read_folds(&mut target)?;
        let background = Background {
            supplied: self.read_similarities(&entities)?,
            side_relations: relations,
            entities,
        };
        for (of, source) in &spec.labels {
            in_file(&source.path, || {
                self.label(*of, source, &background.entities[*of].names)
            })?;
        }
        let dataset = Dataset {
            background: Arc::new(background),
            target,
            listed_folds,
        };
        leak::screen(spec, &dataset, &mut self.about)?;
        let study = Study {
            seed: spec.seed,
            validation,
            models: spec.models.clone(),
            dataset,
            about: std::mem::take(&mut self.about),
        };
        let files = std::mem::take(&mut self.files);
        Ok(Reading { study, files })
    }

    fn link_files(&self) -> impl Iterator<Item = &'a LinksSpec> + use<'a> {
        std::iter::once(&self.spec.target).chain(&self.spec.side)
    }

    fn account(&mut self, role: String, source: &Source, description: String) {
        self.files.push(Account {
            role,
            path: source.path.clone(),
            description,
        });
    }

    fn read_lists(&mut self) -> Result<()> {
        for (of, source) in &self.spec.entities {
            let type_name = &self.spec.types[*of];
            let roster = in_file(&source.path, || Roster::read(source, type_name))?;
            self.account(
                format!("the {type_name} list"),
                source,
                roster.description.clone(),
            );
            self.catalogs[*of].list(roster);
        }
        Ok(())
    }

    /// Only the target adds rows and columns: a side relation must not change the candidates.
    fn admit(&mut self, links: &LinksSpec, is_target: bool) -> Result<(Relation, Matches)> {
        let spec = self.spec;
        let types = links.between.map(|of| spec.types[of].as_str());
        let mut relation = Relation::read(&links.source, types)?;
        let catalogs = links.between.map(|of| &self.catalogs[of]);
        orient(&mut relation, catalogs)?;
        if is_target && !relation.is_oriented {
            self.target_is_unoriented = true;
            let is_blind =
                matches!(relation.keys, [Keys::Positions(a), Keys::Positions(b)] if a == b);
            let is_alone = spec.side.is_empty() && spec.similarities.is_empty();
            if relation.layout == Layout::Matrix && is_blind && !is_alone {
                return Err(either_way_round(types));
            }
            if self.turn_target {
                relation.transpose();
            }
        }
        let bases = bases(&links.source, &relation.keys, catalogs)?;
        let mut matches = Matches::default();
        for (end, of) in links.between.into_iter().enumerate() {
            let grow = is_target || of > EntityType::COLUMNS.0;
            matches[end] = self.catalogs[of].admit(&relation.keys[end], bases[end], grow)?;
        }
        Ok((relation, matches))
    }

    fn settle(&mut self) -> Vec<Entities> {
        let settle = |catalog: &mut Catalog| catalog.settle(&mut self.about.notes);
        self.catalogs.iter_mut().map(settle).collect()
    }

    /// The target is the 0th link file.
    fn assemble(
        &mut self,
        links: &LinksSpec,
        nth: usize,
        (relation, entries): (Relation, Matches),
        entities: &[Entities],
    ) -> Result<SideRelation> {
        let role = nth
            .checked_sub(1)
            .map_or("the target".to_owned(), |nth| self.spec.side_role(nth));
        let matches = [0, 1].map(|end| self.catalogs[links.between[end]].settled(&entries[end]));
        let shape = links.between.map(|of| entities[of].names.len()).into();
        let assembled = assemble(&relation, &matches, shape, &role, &mut self.about.notes)?;
        let [description, _] = relation.descriptions;
        self.account(role, &links.source, description);
        Ok(SideRelation {
            between: links.between.map(EntityType),
            links: assembled,
        })
    }

    fn read_folds(&mut self, target: &mut Links) -> Result<(Validation, Vec<ListedFold>)> {
        let spec = &self.spec.validation;
        let mut validation = Validation {
            scheme: spec.scheme,
            repeats: spec.repeats.unwrap_or(1),
            limit: spec.limit,
            leaky_similarities: spec.leaky_similarities,
        };
        let Some(source) = &spec.file else {
            return Ok((validation, Vec::new()));
        };
        let (catalogs, notes) = (
            [&self.catalogs[0], &self.catalogs[1]],
            &mut self.about.notes,
        );
        let (role, listed) = in_file(&source.path, || match spec.scheme {
            Scheme::Holdout => Ok((
                "the test links",
                folds::holdout(source, catalogs, target, notes)?,
            )),
            _ => Ok(("the folds", folds::given(source, catalogs, target, notes)?)),
        })?;
        if let Scheme::Given { k } = &mut validation.scheme {
            *k = listed.folds.len() as u32 / listed.repeats;
        }
        validation.repeats = spec.repeats.unwrap_or(listed.repeats);
        self.account(role.to_owned(), source, listed.description);
        Ok((validation, listed.folds))
    }

    fn read_similarities(&mut self, entities: &[Entities]) -> Result<Vec<Supplied>> {
        let mut supplied = Vec::new();
        for (nth, spec) in self.spec.similarities.iter().enumerate() {
            let subjects = Subjects {
                catalog: &self.catalogs[spec.of],
                names: &entities[spec.of].names,
            };
            let (role, notes) = (self.spec.similarity_role(nth), &mut self.about.notes);
            let read = in_file(&spec.source.path, || {
                similarity::read(spec, subjects, &role, notes)
            })?;
            if let (Some(ancestors), Some(side)) =
                (read.ancestors, self.about.ancestors.get_mut(spec.of))
            {
                *side = ancestors;
            }
            self.account(role, &spec.source, read.description);
            supplied.push(read.supplied);
        }
        Ok(supplied)
    }

    /// An entity with no label keeps its name.
    fn label(&mut self, of: usize, source: &Source, names: &[String]) -> Result<()> {
        let catalog = &self.catalogs[of];
        let (ids, labels): (Vec<_>, Vec<_>) = read_labels(source, &catalog.type_name)?
            .into_iter()
            .map(|[id, label]| (id, label))
            .unzip();
        let mut chosen: Vec<Option<&str>> = vec![None; names.len()];
        let found = catalog.match_all(&Keys::Spelt(ids), None)?;
        for (entity, label) in found.into_iter().zip(&labels) {
            let Some(entity) = entity.map(|entity| entity as usize) else {
                continue;
            };
            if chosen[entity]
                .replace(trim(label))
                .is_some_and(|earlier| earlier != trim(label))
            {
                return Err(malformed(format!(
                    "{} has two different labels",
                    quoted(&names[entity])
                )));
            }
        }
        let count = chosen.iter().flatten().count();
        if count == 0 {
            return Err(mismatch("the file labels no entity"));
        }
        if let Some(side) = self.about.labels.get_mut(of) {
            let shown = chosen
                .iter()
                .zip(names)
                .map(|(label, name)| label.unwrap_or(name));
            *side = shown.map(str::to_owned).collect();
        }
        let role = format!("the {} labels", catalog.type_name);
        self.account(
            role,
            source,
            format!("labels for {count} of {}", names.len()),
        );
        Ok(())
    }
}
