//! Data sets and results that take more than one message, and what can befall them on the way.

use crate::harness::*;
use crate::peer::access;
use crate::support::{Scratch, eventually};
use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

const STUDY: &str = "target = { file = 'links.tsv', between = ['drug', 'target'] }
seed = 1
validation = { scheme = 'k-fold', k = 2 }
model = [{ kind = 'degree' }]
";

fn links(rows: usize, columns: usize, is_link: impl Fn(usize, usize) -> bool) -> String {
    let cells = (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
    let links = cells.filter(|&(row, column)| is_link(row, column));
    links
        .map(|(row, column)| format!("d{row}\tt{column}\n"))
        .collect()
}

/// A study whose data set is 3.9 MB: a similarity of 700 × 700.
fn with_large_dataset() -> Scratch {
    let scratch = prepared();
    scratch.write(
        "links.tsv",
        links(700, 9, |row, column| (row + column) % 4 == 0),
    );
    let mut matrix = String::from_iter((0..700).map(|column| format!("\td{column}")));
    for row in 0..700 {
        matrix += &format!("\nd{row}");
        matrix.extend((0..700).map(|column| if row == column { "\t1" } else { "\t0.5" }));
    }
    scratch.write("similarity.tsv", matrix);
    let similarity = "similarity = [{ file = 'similarity.tsv', of = 'drug' }]";
    scratch.write("study.toml", format!("{STUDY}{similarity}"));
    scratch
}

/// Forwards to `upstream`, and cuts each connection after `limit` bytes from there. Returns its
/// address, and the bytes of each connection that has ended.
fn cutting_proxy(upstream: String, limit: u64) -> (String, Arc<Mutex<Vec<u64>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, passed) = (listener.local_addr().unwrap(), Arc::new(Mutex::default()));
    let record: Arc<Mutex<Vec<u64>>> = passed.clone();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(&upstream).unwrap();
            thread::scope(|scope| {
                scope.spawn(|| {
                    let _ = io::copy(&mut &client, &mut &server);
                    let _ = server.shutdown(Shutdown::Both);
                });
                let mut limited = (&server).take(limit);
                let _ = io::copy(&mut limited, &mut &client);
                record.lock().unwrap().push(limit - limited.limit());
                let _ = client.shutdown(Shutdown::Both);
            });
        }
    });
    (address.to_string(), passed)
}

#[test]
fn a_data_set_gets_through_a_connection_that_is_cut_again_and_again() {
    const LIMIT: u64 = 1_500_000;
    let scratch = with_large_dataset();
    let run = scratch.coordinate("");
    let (address, passed) = cutting_proxy(access(&scratch).address, LIMIT);
    scratch.altered_access("proxied.json", "address", address);
    scratch.linkfold("worker --access proxied.json").expect(0);
    run.wait().expect(0);
    assert_eq!(passed.lock().unwrap()[..2], [LIMIT; 2]);
    assert_eq!(scratch.bytes("out"), scratch.undisturbed("study.toml"));
}

#[test]
fn a_sound_cache_saves_the_transfer_and_a_corrupt_one_is_fetched_again() {
    let scratch = with_large_dataset();
    let bytes = scratch.undisturbed("study.toml");
    let transferred = || {
        let _ = fs::remove_dir_all(scratch.path("out"));
        let run = scratch.coordinate("");
        let (address, passed) = cutting_proxy(access(&scratch).address, u64::MAX);
        scratch.altered_access("proxied.json", "address", address);
        (scratch.linkfold("worker --access proxied.json --cache cache")).expect(0);
        run.wait().expect(0);
        assert_eq!(scratch.bytes("out"), bytes);
        eventually("the proxy has counted", || passed.lock().unwrap().pop())
    };
    assert!(transferred() > 3_900_000);
    assert!(transferred() < 100_000);

    let cached = fs::read_dir(scratch.path("cache")).unwrap().next();
    let cached = cached.unwrap().unwrap().path();
    let mut contents = fs::read(&cached).unwrap();
    contents[2_000_000] ^= 1;
    fs::write(&cached, contents).unwrap();
    assert!(transferred() > 3_900_000);
    assert!(transferred() < 100_000);
}

#[test]
fn results_larger_than_a_message_reach_the_store_and_come_back() {
    let scratch = prepared();
    scratch.write(
        "links.tsv",
        links(600, 600, |row, column| (row * row + column) % 7 < 5),
    );
    scratch.write("study.toml", STUDY);
    let _coordinator = scratch.lasting_coordinator("");
    let _worker = scratch.worker("a", "");
    scratch.ask("submit study.toml");
    scratch.linkfold("watch --access out/access.json").expect(0);
    assert_eq!(scratch.ask("verify")["same"], 2);
    let stored = ["store.sqlite", "store.sqlite-wal"].map(|file| scratch.path("out").join(file));
    let stored = stored.map(|file| fs::metadata(file).unwrap().len());
    assert!(stored[0].max(stored[1]) > 9 << 20, "{stored:?}");
}
