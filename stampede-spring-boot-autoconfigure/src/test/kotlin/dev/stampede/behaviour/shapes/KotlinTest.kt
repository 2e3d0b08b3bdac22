package dev.stampede.behaviour.shapes

import dev.stampede.Coalesced
import dev.stampede.CoalescedEvict
import dev.stampede.Each
import dev.stampede.behaviour.shapes.Site.Tier
import dev.stampede.testing.App
import dev.stampede.testing.UsesRedis
import io.r2dbc.spi.ConnectionFactories
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.emptyFlow
import kotlinx.coroutines.reactor.ReactorContext
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.extension.ExtendWith
import org.springframework.boot.test.system.CapturedOutput
import org.springframework.boot.test.system.OutputCaptureExtension
import org.springframework.r2dbc.connection.R2dbcTransactionManager
import org.springframework.security.authentication.TestingAuthenticationToken
import org.springframework.security.core.context.ReactiveSecurityContextHolder
import org.springframework.transaction.reactive.TransactionContext
import org.springframework.transaction.reactive.TransactionalOperator
import org.springframework.transaction.reactive.executeAndAwait
import java.time.Duration
import java.util.concurrent.atomic.AtomicInteger

@ExtendWith(OutputCaptureExtension::class)
class KotlinTest {

    @JvmInline
    value class Sku(val code: String)

    data class Query(val words: List<String>, val page: Int = 1, val sku: Sku? = null)

    sealed interface Stock {
        object None : Stock
        data object Unknown : Stock
        data class Some(val count: Int) : Stock
    }

    data class Item(
        val id: Long,
        val sku: Sku = Sku("a"),
        val note: String? = null,
        val stock: List<Stock> = listOf(Stock.None, Stock.Unknown, Stock.Some(2)),
        val tags: MutableList<String> = mutableListOf("new"),
        val empties: List<Any> = listOf(emptyList<Int>(), emptySet<Int>(), emptyMap<Int, Int>()),
        val size: Pair<Int, Long> = 1 to 2L,
        val built: Map<String, List<Int>> = buildMap { put("a", buildList { add(1) }) },
    )

    open class Items(private val loads: AtomicInteger) {

        @Coalesced(ttl = "60s")
        open fun search(query: Query): List<Item> = listOf(Item(loads.incrementAndGet().toLong()))

        @Coalesced(ttl = "60s")
        open suspend fun find(query: Query): Item? {
            yield()
            return Item(loads.incrementAndGet().toLong()).takeIf { query.words.isNotEmpty() }
        }

        @Coalesced(ttl = "60s")
        open suspend fun all(@Each(resultKey = "id") ids: Set<Long>): List<Item> =
            ids.map { Item(it) }.also { loads.incrementAndGet() }

        @Coalesced(name = "greetings", key = "{#name, #language}", ttl = "60s")
        open suspend fun greet(name: String, language: String = "en"): String = "$language ${loads.incrementAndGet()}"

        @Coalesced(ttl = "60s")
        open fun count(step: Int = 1): Int = loads.addAndGet(step)

        @Coalesced(ttl = "60s")
        open suspend fun successor(sku: Sku): Sku = Sku(sku.code + loads.incrementAndGet())

        @Coalesced(key = "#id", ttl = "60s", staleIfError = "60s")
        open suspend fun run(id: Long, load: suspend () -> String): String = load()

        @Coalesced(ttl = "60s", staleWhileRevalidate = "60s")
        open suspend fun ranInATransaction(): Boolean =
            currentCoroutineContext()[ReactorContext]!!.context.hasKey(TransactionContext::class.java)
    }

    data class Article(val sku: Sku, val load: Int)

    sealed interface Lookup

    @JvmInline
    value class ById(val id: Long) : Lookup

    @JvmInline
    value class ByOwner(val id: Long) : Lookup

    open class Articles(private val loads: AtomicInteger) {

        @Coalesced("articles", ttl = "60s")
        open fun one(sku: Sku): Int = loads.incrementAndGet()

        @Coalesced("articles", ttl = "60s")
        open fun many(@Each skus: List<Sku>): Map<Sku, Int> = skus.associateWith { loads.incrementAndGet() }

        @Coalesced("articles", ttl = "60s")
        open fun listed(@Each(resultKey = "sku") skus: Set<Sku>): List<Article> =
            skus.map { Article(it, loads.incrementAndGet()) }

        @Coalesced("prices", ttl = "60s")
        open fun price(id: ById?, market: String): Int = loads.incrementAndGet()

        @Coalesced(ttl = "60s")
        open fun find(lookup: Lookup): String = "$lookup"

        @CoalescedEvict("articles")
        open fun save(sku: Sku) {}

        @CoalescedEvict("articles")
        open fun saveAll(@Each skus: List<Sku>) {}

        @CoalescedEvict("articles", key = "#article.sku")
        open fun update(article: Article) {}

        @CoalescedEvict("prices")
        open fun reprice(id: ById, market: String) {}
    }

    open class Notes(private val loads: AtomicInteger) {
        @Coalesced(key = "authentication.name", ttl = "60s")
        open suspend fun mine(): Int = loads.incrementAndGet()
    }

    open class CallsItself {
        @Coalesced
        open suspend fun inner(id: Long = 1): String = "inner"

        open suspend fun outer(): String = inner(2) + inner(3)
    }

    open class Streams {
        @Coalesced
        open fun flow(): Flow<String> = emptyFlow()
    }

    open class SuspendingStreams {
        @Coalesced
        open suspend fun flow(): Flow<String> = emptyFlow()
    }

    open class Nothingness {
        @Coalesced
        open suspend fun nothing() = yield()
    }

    open class Closed {
        @Coalesced
        fun closed() = ""
    }

    open class Overloaded {
        @Coalesced
        @JvmOverloads
        open fun page(number: Int = 1) = ""
    }

    private val loads = AtomicInteger()

    private fun at(tier: Tier, test: suspend Site.(Items) -> Unit) =
        Site(tier, App.with(Items::class.java).bean("loads", loads)).use {
            runBlocking { withTimeout(20_000) { it.test(it.a.bean(Items::class.java)) } }
        }

    @Test
    @UsesRedis
    fun `data classes are keys and values in both tiers`(output: CapturedOutput) = at(Tier.REDIS) { first ->
        for (items in listOf(first, first, b.bean(Items::class.java))) {
            val found = items.search(Query(listOf("lamp"), sku = Sku("a"))).single()
            assertThat(found).isEqualTo(Item(1))
            assertThat(found.stock[1]).isSameAs(Stock.Unknown)
            found.tags.clear()
            assertThat(items.find(Query(arrayListOf("lamp")))).isEqualTo(Item(2))
            assertThat(items.find(Query(listOf("lamp"), page = 2))).isEqualTo(Item(3))
            assertThat(items.find(Query(emptyList()))).isNull()
            assertThat(items.all(setOf(8, 7))).containsExactly(Item(8), Item(7))
            assertThat(items.successor(Sku("a"))).isEqualTo(Sku("a6"))
        }
        assertThat(output.all).doesNotContain("WARN")
        assertThat(loads).hasValue(6)
    }

    @Test
    fun `a value class is one key whether it is boxed or not`() {
        App.with(Articles::class.java).bean("loads", loads).start().use { app ->
            val articles = app.bean(Articles::class.java)
            val sku = Sku("a")
            val read = {
                listOf(articles.one(sku), articles.many(listOf(sku)).getValue(sku), articles.listed(setOf(sku)).single().load)
            }
            val evictions = listOf(
                { articles.save(sku) },
                { articles.saveAll(listOf(sku)) },
                { articles.update(Article(sku, 0)) },
                { app.stampede().evict("articles", sku) },
                { app.stampede().evict("articles", "a") },
            )
            val other = articles.one(Sku("b"))
            for (evict in evictions) {
                val before = read()
                assertThat(read()).isEqualTo(before)
                evict()
                assertThat(read()).doesNotContainAnyElementsOf(before)
            }
            assertThat(articles.one(Sku("b"))).isEqualTo(other)

            val price = articles.price(ById(1), "uk")
            articles.reprice(ById(1), "uk")
            assertThat(articles.price(ById(1), "uk")).isEqualTo(price + 1)
        }
    }

    @Test
    fun `two value classes that wrap the same value get their own results`() {
        App.with(Articles::class.java).bean("loads", loads).start().use { app ->
            val articles = app.bean(Articles::class.java)

            assertThat(listOf(articles.find(ById(1)), articles.find(ByOwner(1))))
                .containsExactly("ById(id=1)", "ByOwner(id=1)")
        }
    }

    @Test
    fun `a suspend function takes its user from the coroutine's Reactor context`() {
        App.with(Notes::class.java).bean("loads", loads).start().use { app ->
            val seen = listOf("ann", "bob", "ann").map { name ->
                val user = ReactiveSecurityContextHolder.withAuthentication(TestingAuthenticationToken(name, ""))
                runBlocking(ReactorContext(user)) { app.bean(Notes::class.java).mine() }
            }

            assertThat(seen).containsExactly(1, 2, 1)
        }
    }

    @Test
    fun `a default argument gives the key that its value gives`() = at(Tier.LOCAL) { items ->
        assertThat(listOf(items.count(), items.count(1))).containsOnly(1)
        assertThat(listOf(items.greet("ann"), items.greet("ann", "en"))).containsOnly("en 2")
        assertThat(items.greet("ann", "de")).isEqualTo("de 3")

        a.stampede().evict("greetings", "ann", "en")

        assertThat(items.greet("ann")).isEqualTo("en 4")
    }

    @Test
    @UsesRedis
    fun `the load has its leader's coroutine context`() = at(Tier.REDIS) { items ->
        val name = withContext(CoroutineName("leader")) {
            items.run(1) { currentCoroutineContext()[CoroutineName]!!.name }
        }

        assertThat(name).isEqualTo("leader")
    }

    @Test
    fun `a load that needs its own key on another dispatcher runs the function directly`() = at(Tier.LOCAL) { items ->
        val result = items.run(1) { "around " + withContext(Dispatchers.Default) { items.run(1) { "inner" } } }

        assertThat(result).isEqualTo("around inner")
    }

    @Test
    fun `a timeout inside the load is an ordinary failure`() = at(Tier.LOCAL) { items ->
        items.run(1) { "old" }
        time.advance(Duration.ofSeconds(61))

        assertThat(items.run(1) { withTimeout(1) { awaitCancellation() } }).isEqualTo("old")
    }

    @Test
    fun `a background refresh never runs in its caller's transaction`() = at(Tier.LOCAL) { items ->
        val transactions = R2dbcTransactionManager(ConnectionFactories.get("r2dbc:h2:mem:///kotlin"))
        assertThat(items.ranInATransaction()).isFalse()
        time.advance(Duration.ofSeconds(61))

        TransactionalOperator.create(transactions).executeAndAwait { items.ranInATransaction() }
        a.awaitIdle()

        assertThat(items.ranInATransaction()).isFalse()
    }

    @Test
    fun `only a real call through this is reported`(output: CapturedOutput) {
        at(Tier.LOCAL) {}
        assertThat(output.all).doesNotContain("WARN")

        App.with(CallsItself::class.java).start().close()

        assertThat(output.all.lines().filter { "WARN" in it }).singleElement().asString().contains("outer", "inner")
    }

    @Test
    fun `flows, Unit and final functions stop start-up`() {
        mapOf(
            Streams::class to "cannot tell when that ends",
            SuspendingStreams::class to "Return the value itself",
            Nothingness::class to "no value to share",
            Closed::class to "in Kotlin: open",
            Overloaded::class to "without @JvmOverloads",
        ).forEach { (bean, reason) ->
            assertThatThrownBy { App.with(bean.java).start() }.rootCause().hasMessageContaining(reason)
        }
    }
}
