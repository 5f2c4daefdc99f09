//! The study file and the data files that it names.

pub fn read_study(path: &std::path::Path) -> std::io::Result<linkfold_study::Study> {
    Err(std::io::Error::other(path.display().to_string()))
}
