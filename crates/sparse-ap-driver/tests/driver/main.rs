mod common;
mod covers;
mod default_preset;
mod exact_count;
mod matlab_preset;
mod paths;
mod resuming;
mod tools;
