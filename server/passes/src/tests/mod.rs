mod blame;
mod cycle_names;
mod diff_form;
mod following;
mod logs;
mod pipeline;
mod questions;
