//! What the coordinator does not accept, and that it carries on afterwards.

use crate::harness::*;
use crate::peer::{Peer, access, hello, wait};
use crate::support::{Background, Scratch};
use linkfold_proto::coordinator_client::CoordinatorClient;
use linkfold_proto::{Hello, RunName, Submission, from_worker::Message};
use tonic::Code;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_request::MessageRequest,
};

fn carries_on(scratch: &Scratch, run: Background) {
    scratch.worker("honest", "").wait().expect(0);
    run.wait().expect(0);
    assert_eq!(scratch.bytes("out"), usual_bytes());
}

#[test]
fn no_token_a_wrong_token_and_a_wrong_certificate_are_refused() {
    let scratch = prepared();
    let run = scratch.coordinate("");
    let mut bare = CoordinatorClient::new(wait(access(&scratch).channel()).unwrap());
    let refusal = wait(bare.cancel(RunName::default())).unwrap_err();
    assert_eq!(refusal.code(), Code::Unauthenticated);

    (scratch.linkfold("access --out other --advertise localhost:1")).expect(0);
    let other = scratch.json("other/access.json");
    for (field, words) in [
        ("token", "token is missing or wrong"),
        ("certificate", "certificate"),
    ] {
        scratch.altered_access("wrong.json", field, other[field].clone());
        for command in ["worker", "status", "cancel"] {
            let refused = scratch.linkfold(&format!("{command} --access wrong.json"));
            refused.expect(1).says(words);
        }
    }
    carries_on(&scratch, run);
}

#[test]
fn oversized_messages_and_malformed_results_are_refused() {
    let scratch = prepared();
    let run = scratch.coordinate("");
    let mut peer = Peer::join(&scratch, hello("oversized"));
    peer.send(Message::Piece(vec![0; 5 << 20].into()));
    assert_eq!(peer.acknowledgement().unwrap_err().code(), Code::OutOfRange);

    let spoilers: [fn(&mut Vec<u8>); 3] = [
        |outcome| outcome.truncate(100),
        |outcome| outcome.push(0),
        // The fold's scale follows the one byte that says what kind of outcome it is.
        |outcome| outcome[1..9].copy_from_slice(&f64::NAN.to_le_bytes()),
    ];
    for spoil in spoilers {
        let mut peer = Peer::join(&scratch, hello("malformed"));
        let lease = peer.lease();
        let mut outcome = peer.compute(&lease, 1.0);
        spoil(&mut outcome);
        peer.deliver(&lease, outcome);
        let refusal = peer.acknowledgement().unwrap_err();
        assert!(refusal.message().contains("malformed result"), "{refusal}");
    }
    assert_eq!(done(&scratch.ask("status")), 0);
    carries_on(&scratch, run);
}

#[test]
fn a_worker_with_other_numerics_or_no_slots_is_turned_away_with_the_reason() {
    let scratch = prepared();
    let run = scratch.coordinate("");
    let other_numerics = Hello {
        fingerprint: vec![0xab; 32].into(),
        ..hello("a")
    };
    let no_slots = Hello {
        slots: 0,
        ..hello("b")
    };
    for (hello, words) in [(other_numerics, "fingerprint is abab"), (no_slots, "slots")] {
        let refusal = Peer::join(&scratch, hello).acknowledgement().unwrap_err();
        assert!(refusal.message().contains(words), "{refusal}");
    }
    carries_on(&scratch, run);
}

#[test]
fn a_malformed_submission_is_refused() {
    let scratch = prepared();
    let _coordinator = scratch.lasting_coordinator("");
    let mut client = wait(access(&scratch).connect()).unwrap();
    for (name, words) in [("../up", "a run's name"), ("noise", "malformed data set")] {
        let submission = Submission {
            name: name.to_owned(),
            fingerprint: vec![0; 32].into(),
            dataset: vec![0xff; 1000].into(),
            ..Submission::default()
        };
        let refusal = wait(client.submit(tokio_stream::once(submission))).unwrap_err();
        assert!(refusal.message().contains(words), "{refusal}");
    }
    assert_eq!(scratch.ask("submit study.toml")["tasks"], TASKS);
}

/// Two workers give the first task's result, with their scores times these factors.
fn disagree(scratch: &Scratch, factors: [f64; 2]) {
    let run = scratch.coordinate("");
    let mut peers = ["first", "second"].map(|name| Peer::join(scratch, hello(name)));
    let lease = peers[0].lease();
    for (peer, factor) in peers.iter_mut().zip(factors) {
        let outcome = peer.compute(&lease, factor);
        peer.deliver(&lease, outcome);
        peer.acknowledgement().unwrap();
    }
    let stopped = run.wait().expect(1);
    stopped.says("the workers first and second gave different results");
    assert_eq!(scratch.summary("out")["partial"], true);
}

#[test]
fn two_different_results_stop_the_run_until_the_stored_one_is_confirmed() {
    let scratch = prepared();
    disagree(&scratch, [1.0, 2.0]);
    carries_on(&scratch, scratch.coordinate(""));
}

#[test]
fn a_wrong_stored_result_is_never_overwritten_and_never_reported() {
    let scratch = prepared();
    disagree(&scratch, [2.0, 1.0]);
    let again = scratch.linkfold(&format!("run study.toml --out out {}", offer("a")));
    again.expect(1).says("the workers first and");
}

#[test]
fn verify_finds_a_wrong_result_that_no_second_worker_saw() {
    let scratch = prepared();
    let run = scratch.coordinate("");
    let mut peer = Peer::join(&scratch, hello("faulty"));
    let lease = peer.lease();
    let outcome = peer.compute(&lease, 2.0);
    peer.deliver(&lease, outcome);
    peer.acknowledgement().unwrap();
    drop(peer);
    scratch.worker("a", "").wait().expect(0);
    run.wait().expect(0);
    let verify = scratch.linkfold("verify out").expect(1);
    verify.says("katz, fold 0: differs from the stored result");
}

#[test]
fn the_token_is_in_no_log_no_process_list_and_no_other_file() {
    let scratch = prepared();
    let verbose = |arguments: &str| {
        Background::start(scratch.command(arguments).env("LINKFOLD_LOG", "trace"))
    };
    let run = verbose("run study.toml --out out --jobs 0");
    scratch.close("a");
    let worker = verbose(&format!("worker --access out/access.json {}", offer("a")));
    scratch.await_lines("a.started", 1);
    let token = access(&scratch).token;
    let has_token = |bytes: &[u8]| {
        bytes
            .windows(32)
            .any(|part| part == &token.as_bytes()[..32])
    };
    for process in [&run, &worker] {
        for list in ["cmdline", "environ"] {
            let path = format!("/proc/{}/{list}", process.child.id());
            assert!(!has_token(&std::fs::read(path).unwrap()));
        }
    }
    scratch.open("a");
    for ended in [run, worker].map(|process| process.wait().expect(0)) {
        assert!(!has_token((ended.stdout + &ended.stderr).as_bytes()));
    }
    for entry in std::fs::read_dir(scratch.path("out")).unwrap().flatten() {
        let contents = std::fs::read(entry.path()).unwrap_or_default();
        assert_eq!(has_token(&contents), entry.file_name() == "access.json");
    }
}

#[test]
fn reflection_lists_the_service_to_those_with_the_token() {
    let scratch = Scratch::new();
    let _coordinator = scratch.lasting_coordinator("");
    let access = access(&scratch);
    let mut client = ServerReflectionClient::new(wait(access.channel()).unwrap());
    let mut list = |token: &str| {
        let mut request = tonic::Request::new(tokio_stream::once(ServerReflectionRequest {
            host: String::new(),
            message_request: Some(MessageRequest::ListServices(String::new())),
        }));
        let bearer = format!("Bearer {token}").parse().unwrap();
        request.metadata_mut().insert("authorization", bearer);
        wait(async {
            client
                .server_reflection_info(request)
                .await?
                .get_mut()
                .message()
                .await
        })
    };
    assert!(format!("{:?}", list(&access.token)).contains("linkfold.v1.Coordinator"));
    assert_eq!(list("guess").unwrap_err().code(), Code::Unauthenticated);
}

#[test]
fn a_connection_that_never_shows_the_token_is_closed_and_a_workers_is_not() {
    let scratch = prepared();
    let coordinator = scratch.lasting_coordinator("--lease 3s");
    let worker = scratch.worker("a", "");
    has_logged(&coordinator, "a worker joined");
    let mut idle = std::net::TcpStream::connect(access(&scratch).address).unwrap();
    assert_eq!(std::io::Read::read(&mut idle, &mut [0]).unwrap(), 0);
    scratch.await_workers(1);
    assert!(!worker.stderr().contains("lost"));
}
