package dev.varve.shared.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PythonTextTest {
    private static String meaning(String code) {
        return new PythonText(code.replace('|', '\n')).meaning();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            x = 1 ~ # a remark||x=1   # another|
            f(a, b) ~ f(|    a,  # first|  b|)
            x = a + b ~ x = a + \\|    b
            if a:|    b ~ if a:|# at the margin|    b
            x = f"{a:'>9}" ~ x = f"{a:'>9}" # it's a remark
            x = f"{{" ~ x = f"{{" # }
            x = r'\\'' ~ x = r'\\'' # '
            """)
    void commentsAndSpacingAreNoChange(String one, String other) {
        assertThat(meaning(one)).isEqualTo(meaning(other));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            if a:|    b|    c ~ if a:|    b|c
            x = "a # b" ~ x = "a # c"
            x = 'a  b' ~ x = 'a b'
            x = '''a|# b|''' ~ x = '''a|# c|'''
            x = '''a||b''' ~ x = '''a|b'''
            x = f"{d["#"] + 1}" ~ x = f"{d["#"] + 2}"
            x = f"{n:#x}" + a ~ x = f"{n:#x}" + b
            x = f"{n:{w["#"]}}" + a ~ x = f"{n:{w["#"]}}" + b
            x = "\\" # a" ~ x = "\\" # b"
            x = a -- b ~ x = a -- c
            x = A ~ x = a
            a|(b) ~ a(b)
            """)
    void allElseIs(String one, String other) {
        assertThat(meaning(one)).isNotEqualTo(meaning(other));
    }

    @Test
    void findsWhatIsImported() {
        assertThat(new PythonText("""
                        import a.b as x, c
                        from d.e import (f as g,
                            h)
                        def later():
                            from . import i; from ..j import *
                            if x: import k
                            yield from y
                            return "import l" # import m
                        """).imports())
                .containsExactlyInAnyOrder("a.b", "c", "d.e.f", "d.e.h", ".i", "..j", "k");
    }
}
