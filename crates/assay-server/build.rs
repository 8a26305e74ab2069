//! Builds the studio, which the server then carries in its binary.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
/// Names a folder with a studio that is built already.
const PREBUILT: &str = "ASSAY_STUDIO_DIST";
const INPUTS: [&str; 8] =
    ["src", "public", "index.html", ".npmrc", "package.json", "package-lock.json", "tsconfig.json", "vite.config.ts"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let dist = match env::var_os(PREBUILT) {
        Some(folder) => PathBuf::from(folder).canonicalize().inspect(|folder| watch(folder))?,
        None => build(Path::new("../../studio"), &Path::new(&env::var("OUT_DIR")?).join("studio"))?,
    };
    println!("cargo::rustc-env=ASSAY_STUDIO={}", dist.display());
    Ok(())
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

/// Works on a copy, so that nothing is written to the checkout.
fn build(source: &Path, work: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let dist = work.join("dist");
    fs::create_dir_all(&dist)?;
    if Command::new(NPM).arg("--version").output().is_err() {
        println!("cargo::warning=npm was not found, so this build has no studio");
        println!("cargo::rerun-if-env-changed=PATH");
        return Ok(dist);
    }
    let _ = fs::remove_dir_all(work.join("src"));
    for name in INPUTS {
        watch(&source.join(name));
        copy(&source.join(name), &work.join(name))?;
    }
    let (lock, installed) = (fs::read(work.join("package-lock.json"))?, work.join("installed.json"));
    if !fs::read(&installed).is_ok_and(|installed| installed == lock) {
        npm(work, &["ci", "--omit=dev", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    npm(work, &["run", "build"])?;
    Ok(dist)
}

fn copy(from: &Path, to: &Path) -> Result<(), Box<dyn Error>> {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry?;
        let target = to.components().chain(entry.path().strip_prefix(from)?.components()).collect::<PathBuf>();
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    let output = Command::new(NPM).args(arguments).current_dir(folder).output()?;
    if !output.status.success() {
        eprintln!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        return Err(format!("`npm {}` failed; the studio needs Node.js 20.19 or newer", arguments.join(" ")).into());
    }
    Ok(())
}
