//! Sorts the edges or the faces of a mesh in linear time.

/// Sorts `items`, whose order must go first by `vertex_of`. A counting sort gathers those of each vertex, which leaves
/// only a handful to be compared with each other.
pub(super) fn sort_by_vertex<T: Ord + Copy + Default>(
    items: impl Iterator<Item = T> + Clone,
    vertex_count: usize,
    vertex_of: impl Fn(&T) -> u32,
) -> Vec<T> {
    // Each vertex first has its count here, and then the place for its next item.
    let mut places = vec![0u32; vertex_count];
    items.clone().for_each(|item| places[vertex_of(&item) as usize] += 1);
    let mut total = 0;
    for place in &mut places {
        total += std::mem::replace(place, total);
    }

    let mut sorted = vec![T::default(); total as usize];
    items.for_each(|item| {
        let place = &mut places[vertex_of(&item) as usize];
        sorted[*place as usize] = item;
        *place += 1;
    });
    for of_one_vertex in sorted.chunk_by_mut(|a, b| vertex_of(a) == vertex_of(b)) {
        of_one_vertex.sort_unstable();
    }
    sorted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_comparison_sort() {
        let items = (0..200u32).map(|index| [index * 7 % 13 * 2, index * 11 % 17]);
        let mut expected = Vec::from_iter(items.clone());
        expected.sort_unstable();
        assert_eq!(sort_by_vertex(items, 30, |item| item[0]), expected);
    }
}
