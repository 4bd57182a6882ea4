//! Reads Python source and locator tables without running them.
