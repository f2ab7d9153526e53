//! A growing array that is charged to the memory budget before it grows.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use crate::resources::{Budget, Halt, Held};

#[derive(Debug)]
pub(crate) struct List<T> {
    items: Held<T>,
    len: usize,
    budget: Budget,
}

impl<T: Pod> List<T> {
    pub fn of(items: &[T], budget: &Budget) -> Result<Self, Halt> {
        let mut held = budget.zeroed(items.len())?;
        held.copy_from_slice(items);
        Ok(Self { items: held, len: items.len(), budget: budget.clone() })
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&*self.items) as u64
    }

    /// Makes room for `more` items.
    pub fn reserve(&mut self, more: usize) -> Result<(), Halt> {
        let needed = self.len + more;
        if needed > self.items.len() {
            // Near the cap, a small step is better than none.
            let allot = |spare: usize| self.budget.zeroed(needed + spare);
            let mut items = allot(needed.max(16)).or_else(|_| allot(needed / 4))?;
            items[..self.len].copy_from_slice(self);
            self.items = items;
        }
        Ok(())
    }

    /// Makes room for `more` items, with little to spare.
    pub fn reserve_closely(&mut self, more: usize) -> Result<(), Halt> {
        if self.len + more > self.items.len() {
            let mut items = self.budget.zeroed((self.len + more).max(self.items.len() / 4 * 5))?;
            items[..self.len].copy_from_slice(self);
            self.items = items;
        }
        Ok(())
    }

    pub fn push(&mut self, item: T) -> Result<(), Halt> {
        self.reserve(1)?;
        self.items[self.len] = item;
        self.len += 1;
        Ok(())
    }

    /// The items and the room after them.
    pub fn with_room(&mut self) -> &mut [T] {
        &mut self.items
    }

    /// Drops items, or takes in some that were written to the room.
    pub fn set_len(&mut self, len: usize) {
        assert!(len <= self.items.len());
        self.len = len;
    }
}

impl<T: Pod> Deref for List<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T: Pod> DerefMut for List<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}
