package dev.varve.pipeline.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.project.model.Blocker;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SliceRulesTest {
    private static final Optional<String> STALE = Optional.of("its input changed");
    private static final Optional<Blocker> FAILED = Optional.of(new Blocker(Blocker.Cause.FAILED, "its input failed"));

    private static Verdict judge(Optional<String> stale, Optional<Blocker> blocker, SliceFacts.Fact... facts) {
        return SliceRules.judge(new SliceFacts(Set.of(facts), stale, blocker));
    }

    @Test
    void aSliceIsBuiltOnlyIfItIsStale() {
        assertThat(judge(Optional.empty(), Optional.empty())).isEqualTo(new Verdict.UpToDate());
        assertThat(judge(STALE, Optional.empty())).isEqualTo(new Verdict.Build("its input changed"));
    }

    @Test
    void anExpiredSliceStaysDroppedWhateverElseHolds() {
        assertThat(judge(STALE, FAILED, SliceFacts.Fact.values())).isEqualTo(new Verdict.Expired());
    }

    @Test
    void aHeldSliceIsNeitherBuiltNorBlocked() {
        assertThat(judge(STALE, FAILED, SliceFacts.Fact.FROZEN, SliceFacts.Fact.SOME_INPUT_DROPPED))
                .isEqualTo(new Verdict.Held(Hold.FROZEN, STALE));
        assertThat(judge(STALE, FAILED, SliceFacts.Fact.SOME_INPUT_DROPPED, SliceFacts.Fact.NEWEST_INPUT_DROPPED))
                .isEqualTo(new Verdict.Held(Hold.INPUT_DROPPED, STALE));
    }

    @Test
    void aFailedInputBlocksEvenASliceThatLooksUpToDate() {
        assertThat(judge(Optional.empty(), FAILED, SliceFacts.Fact.NEWEST_INPUT_DROPPED))
                .isEqualTo(new Verdict.Blocked(FAILED.orElseThrow()));
    }

    @Test
    void aNewSliceWhoseInputWasDroppedIsBlockedForGood() {
        assertThat(judge(STALE, Optional.empty(), SliceFacts.Fact.NEWEST_INPUT_DROPPED))
                .isInstanceOfSatisfying(
                        Verdict.Blocked.class,
                        verdict -> assertThat(verdict.blocker().cause()).isEqualTo(Blocker.Cause.INPUT_DROPPED));
    }

    @Test
    void aSliceAfterOneThatIsBuiltWaitsForItsValuesUnlessItIsStaleItself() {
        assertThat(judge(Optional.empty(), Optional.empty(), SliceFacts.Fact.FOLLOWS_A_BUILD))
                .isEqualTo(new Verdict.BuildIfPreviousChanges());
        assertThat(judge(STALE, Optional.empty(), SliceFacts.Fact.FOLLOWS_A_BUILD))
                .isInstanceOf(Verdict.Build.class);
    }
}
