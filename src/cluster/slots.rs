//! The flags that say what a machine computes with, shared by `run`, `worker` and `verify`.

use crate::failure::Failure;
use linkfold_external::{Offer, Programs};
use linkfold_proto::MAX_SLOTS;
use linkfold_worker::{Resources, allowed_cores, allowed_memory};

#[derive(Clone, clap::Args)]
pub struct SlotOptions {
    /// How many folds to compute at once [default: every core that the job or container allows]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_SLOTS)))]
    pub jobs: Option<u32>,
    /// The memory for all folds together, such as 8G [default: the job's or container's limit]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory: Option<u64>,
    /// Allow a program of your own, for the study's external model of that name
    #[arg(long = "model", value_name = "NAME=COMMAND")]
    pub models: Vec<Offer>,
    /// The devices to deal to the slots for such programs, such as 0,1 [with no list: those in
    /// CUDA_VISIBLE_DEVICES]
    #[arg(long, value_name = "LIST", value_delimiter = ',', num_args = 0..=1)]
    pub gpus: Option<Vec<String>>,
}

impl SlotOptions {
    /// Starts each program once, unless there is no slot to run it.
    pub fn resources(&self) -> Result<Resources, Failure> {
        let slots = match self.jobs {
            Some(jobs) => jobs as usize,
            None => allowed_cores().min(MAX_SLOTS as usize),
        };
        let mut resources = Resources {
            slots,
            memory: self.memory.unwrap_or_else(allowed_memory),
            programs: Programs::default(),
            gpus: Vec::new(),
        };
        if slots > 0 {
            resources.gpus = self.devices()?;
            resources.programs = Programs::start(&self.models).map_err(Failure::bad_input)?;
        }
        Ok(resources)
    }

    /// The same options as arguments of `linkfold worker`, but for `--jobs`, which is this machine's.
    pub fn worker_flags(&self) -> Vec<String> {
        let gpus = self.gpus.as_ref().map(|listed| match listed.is_empty() {
            true => "--gpus".to_owned(),
            false => format!("--gpus={}", listed.join(",")),
        });
        (self.memory.iter().map(|bytes| format!("--memory={bytes}")))
            .chain(self.models.iter().map(|offer| format!("--model={offer}")))
            .chain(gpus)
            .collect()
    }

    fn devices(&self) -> Result<Vec<String>, Failure> {
        match &self.gpus {
            Some(listed) if listed.is_empty() => match std::env::var("CUDA_VISIBLE_DEVICES") {
                Ok(visible) if !visible.is_empty() => {
                    Ok(visible.split(',').map(String::from).collect())
                }
                _ => Err(Failure::bad_input(
                    "--gpus needs a list such as 0,1, since CUDA_VISIBLE_DEVICES names no device",
                )),
            },
            listed => Ok(listed.clone().unwrap_or_default()),
        }
    }
}

/// Bytes, or a number with K, M, G or T for powers of 1024, as Slurm has them.
fn size(text: &str) -> Result<u64, String> {
    let upper = text.to_uppercase();
    let bare = upper.trim_end_matches('B').trim_end_matches('I');
    let unit = ['K', 'M', 'G', 'T'].iter().position(|&u| bare.ends_with(u));
    let (number, power) = unit.map_or((bare, 0), |unit| (&bare[..bare.len() - 1], unit + 1));
    match number.trim().parse::<f64>() {
        Ok(number) if number > 0.0 => Ok((number * (1_u64 << (10 * power)) as f64) as u64),
        _ => Err("expected a size such as 512M or 8G".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::size;

    #[test]
    fn sizes_are_read_in_powers_of_1024() {
        assert_eq!(size("100"), Ok(100));
        assert_eq!(size("512M"), Ok(536_870_912));
        assert_eq!(size("1.5 GiB"), Ok(1_610_612_736));
        for wrong in ["", "G", "0", "-1G", "NaN", "8 cores"] {
            assert!(size(wrong).is_err(), "{wrong}");
        }
    }
}
