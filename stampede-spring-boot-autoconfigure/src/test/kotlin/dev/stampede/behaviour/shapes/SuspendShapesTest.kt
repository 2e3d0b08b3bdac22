package dev.stampede.behaviour.shapes

import dev.stampede.Coalesced
import dev.stampede.CoalescedEvict
import dev.stampede.Each
import dev.stampede.testing.UsesRedis
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.future.await
import kotlinx.coroutines.future.future

@UsesRedis
class SuspendShapesTest : Scenarios(
    SuspendShop::class.java,
    listOf(
        way<SuspendShop>("suspend") { name(it) },
        way<SuspendShop>("suspend batch") { names(listOf(it))[it] },
    ),
)

@UsesRedis
class SuspendEvictorsTest : EvictorScenarios(
    SuspendWrites::class.java,
    listOf(
        way<SuspendWrites>("suspend") { delete(it).let { "saved" } },
        way<SuspendWrites>("suspend with #result") { save(it).name },
    ),
)

open class SuspendShop(private val database: Database) {

    @Coalesced(name = "products")
    open suspend fun name(id: Long): String? = database.query(id).await()

    @Coalesced(name = "products")
    open suspend fun names(@Each ids: List<Long>): Map<Long, String?> = ids.associateWith { database.query(it).await() }
}

open class SuspendWrites(private val database: Database) {

    data class Saved(val id: Long, val name: String)

    @CoalescedEvict(name = "versions")
    open suspend fun delete(id: Long) {
        database.query(id).await()
    }

    @CoalescedEvict(name = "versions", key = "#result.id")
    open suspend fun save(id: Long): Saved = Saved(id, database.query(id).await())
}

private inline fun <reified T : Any> way(name: String, noinline call: suspend T.(Long) -> String?) =
    Way(name, false) { app, id -> CoroutineScope(Dispatchers.Unconfined).future { app.bean(T::class.java).call(id) } }
