package io.tributary.replay.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetter;
import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A list of letters that holds one page of them at a time. */
final class LetterList extends AbstractList<DeadLetter> {
    static final int PAGE = 500;

    private final OpenLetters letters;
    private final List<LetterId> ids;
    private Map<String, DeadLetter> page = Map.of();

    LetterList(OpenLetters letters, List<LetterId> ids) {
        this.letters = letters;
        this.ids = ids;
    }

    @Override
    public int size() {
        return ids.size();
    }

    @Override
    public synchronized DeadLetter get(int index) {
        String id = ids.get(index).toString();
        if (!page.containsKey(id)) {
            int from = index - index % PAGE;
            page = letters.read(ids.subList(from, Math.min(ids.size(), from + PAGE))).stream()
                    .map(letters::decode)
                    .collect(Collectors.toMap(DeadLetter::id, letter -> letter));
        }
        return requireNonNull(page.get(id), () -> "The dead letter " + id + " has expired since it was listed");
    }
}
