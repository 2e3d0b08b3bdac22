package dev.stampede.spring.operation

import dev.stampede.value.key.Keys
import java.net.URI
import java.time.DayOfWeek
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

/** The `equals` that Kotlin's compiler generates is recognised, so that a write of such a key evicts no other. */
class KotlinKeysTest {

    @JvmInline
    value class Sku(val code: String)

    data class Query(
        val id: Long,
        val page: Int,
        val weight: Double,
        val exact: Boolean,
        val day: DayOfWeek,
        val sku: Sku,
        val filter: Any?,
    )

    private val query = Query(1, 2, 3.0, true, DayOfWeek.MONDAY, Sku("a"), listOf(Sku("b"), emptyList<String>()))

    @Test
    fun aDataClassIsOnlyAsLooseAsItsContent() {
        assertThat(Keys.isLoose(Keys.of(query))).isFalse()
        assertThat(Keys.isLoose(Keys.of(query.copy(filter = URI.create("URN:a"))))).isTrue()
    }
}
