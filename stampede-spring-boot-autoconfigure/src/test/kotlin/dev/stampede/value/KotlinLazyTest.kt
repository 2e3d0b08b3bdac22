package dev.stampede.value

import dev.stampede.Coalesced
import dev.stampede.testing.App
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import java.util.concurrent.atomic.AtomicInteger

class KotlinLazyTest {

    class Bill(val prices: MutableList<Int>, discount: Int) {
        val total by lazy { prices.sum() - discount }
        val count by lazy(LazyThreadSafetyMode.NONE) { prices.size }
        val highest by lazy(LazyThreadSafetyMode.PUBLICATION) { prices.max() }
    }

    open class Bills(private val loads: AtomicInteger) {
        @Coalesced(ttl = "60s")
        open fun bill(): Bill = Bill(mutableListOf(2, 3), loads.incrementAndGet())
    }

    @Test
    fun eachCallerComputesAnUnreadPropertyFromItsOwnCopy() {
        val loads = AtomicInteger()
        App.with(Bills::class.java).bean("loads", loads).start().use { app ->
            val bills = app.bean(Bills::class.java)
            bills.bill()
            val changed = bills.bill().apply { prices.add(10) }

            assertThat(listOf(changed.total, changed.count, changed.highest)).containsExactly(14, 3, 10)
            assertThat(bills.bill().run { listOf(total, count, highest) }).containsExactly(4, 2, 3)
            assertThat(loads).hasValue(1)
        }
    }
}
