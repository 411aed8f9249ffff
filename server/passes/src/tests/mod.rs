mod blame;
mod following;
mod logs;
mod questions;
