use crate::*;
use linkfold_study::Scheme;
use serde_json::json;

fn read(more: &str) -> Result<Study, InputError> {
    target(TSV, more)
}

#[test]
fn a_target_alone_is_a_study() {
    let study = read("").unwrap();
    assert_eq!((study.seed, study.validation.repeats), (1, 1));
    assert_eq!(study.validation.scheme, Scheme::KFold { k: 5 });
}

#[test]
fn k_counts_the_folds_or_is_all() {
    for (keys, scheme) in [
        ("k = 3", Scheme::KFold { k: 3 }),
        ("scheme = 'leave-one-out'", Scheme::LeaveOneOut),
        ("scheme = 'new-rows'", Scheme::NewRows { k: Some(5) }),
        (
            "scheme = 'new-columns'\nk = 'all'",
            Scheme::NewColumns { k: None },
        ),
        ("scheme = 'new-both'\nk = 2", Scheme::NewBoth { k: 2 }),
    ] {
        assert_eq!(
            read(&format!("[validation]\n{keys}"))
                .unwrap()
                .validation
                .scheme,
            scheme
        );
    }
    refused(
        read("[validation]\nscheme = 'new-both'\nk = 'all'"),
        &["line 6", "new-rows"],
    );
}

#[test]
fn a_model_keeps_its_parameters_and_its_line() {
    let study = read("[[model]]\nkind = 'a'\n[[model]]\nkind = 'b'\nname = 'B'\nrate = 1e-2\nviews = 1_0\n[model.tune]\ndepth = [3, 5]").unwrap();
    let model = &study.models[1];
    assert_eq!(
        (model.kind.as_str(), model.name.as_deref(), model.line),
        ("b", Some("B"), 6)
    );
    assert_eq!(json!(model.parameters), json!({"rate": 0.01, "views": 10}));
    assert_eq!(json!(model.tune), json!({"depth": [3, 5]}));
}

#[test]
fn a_fault_in_the_study_is_named_with_its_line() {
    for (more, words) in [
        (
            "headr = true",
            &["line 4", "`headr`", "did you mean `header`?"][..],
        ),
        ("[validaton]", &["line 4", "did you mean `validation`?"]),
        (
            "[validation]\nscheme = 'kfold'",
            &["line 5", "did you mean `k-fold`?"],
        ),
        ("[validation]\nk = '5'", &["line 5", "whole number"]),
        ("[validation]\nk = 1", &["line 5", "from 2 up"]),
        ("[validation]\nrepeats = 5000000000", &["line 5", "smaller"]),
        ("[validation]\nfile = 'folds'", &["line 5", "\"given\""]),
        (
            "[validation]\nscheme = 'given'",
            &["line 4", "lacks `file`"],
        ),
        (
            "[entities]\ndrugs = 'x'",
            &["line 5", "did you mean `drug`?"],
        ),
        ("[[similarity]]\nfile = 'x'", &["line 4", "lacks `of`"]),
        (
            "[[model]]\nkind = 'katz'\nbeta = nan",
            &["line 6", "finite"],
        ),
        ("link_if = 'high'", &["line 4", "comparison"]),
        ("rows = 'gene'", &["line 4", "`gene`"]),
        ("encoding = 'klingon'", &["line 4", "encoding"]),
        ("header = yes", &["line 4", "not valid TOML"]),
        (
            "[[links]]\nfile = 'absent.tsv'\nbetween = ['gene', 'drug']",
            &["absent.tsv", "No such file"],
        ),
    ] {
        refused(read(more), words);
    }
    let folder = Folder::with(&[]);
    refused(folder.read_whole(""), &["lacks `target`"]);
    refused(
        folder.read_whole(&TARGET.replace("disease", "Drug")),
        &["line 3", "two different"],
    );
}

#[test]
fn a_study_saved_on_windows_or_an_old_mac_is_read() {
    for study in [
        format!("\u{feff}{}", TARGET.replace('\n', "\r\n")),
        TARGET.replace('\n', "\r"),
    ] {
        assert_eq!(
            links(Folder::with(&[("links", TSV)]).read_whole(&study)),
            LINKS
        );
    }
}
