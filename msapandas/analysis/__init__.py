"""Reading a study: frames in, frames out."""
