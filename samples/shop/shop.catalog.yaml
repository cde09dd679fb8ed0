# A tea merchant's database, loaded with each of the six merge strategies.
#
#   tidemark load                                         copy it
#   tidemark query "select * from shop.orders limit 5"    look at the copy
#   tidemark query --connection shop --file changes.sql   change the source
#   tidemark load                                         only the changes move
#
# Try misspelling a field below: the editor and `tidemark check` know the names from metadata/shop.json.

version: 1

connections:
  # PostgreSQL with no server, kept in .tidemark/shop. A server would be
  # postgres://reader:${SHOP_PASSWORD}@localhost/shop, with the password in .env.
  shop: embedded:shop

# No `target` is named, so the rows go to a second embedded database.

parameters:
  since: 2024-01-01 # for one run: tidemark load --param since=2024-07-01

sources:
  shop: # reads the connection of that name, and writes the target schema of that name
    objects: # an object that is not listed stays out
      # full, the default: the target mirrors the source, deletions included.
      public.customers:
        loadGroup: reference # tidemark load --group reference
        fields:
          card_number: false # never leaves the source

      # history: keep every version of a row. The view shop.products_current has the current ones.
      public.products:
        mergeStrategy: history
        loadGroup: reference

      # fullDedupe: of all the rows with one key, keep the newest.
      public.price_history:
        mergeStrategy: fullDedupe
        candidateKey: [product_id]
        watermark: valid_from
        table: current_prices
        description: The latest price of each product
        loadGroup: reference

      # incremental: read only what changed since the last load. The key is the primary key unless one is given.
      public.orders:
        mergeStrategy: incremental
        watermark: updated_at
        where: status <> 'draft' and created_at >= $since
        loadGroup: sales

      # A line that is deleted in the source stays in the target, with the time in _deleted_at.
      public.order_lines:
        mergeStrategy: full
        deletes: soft
        loadGroup: sales

      # direct: the row that is read replaces the one with its key, with no comparing of versions.
      public.stock:
        mergeStrategy: direct
        watermark: counted_at
        loadGroup: sales

      # append: add the rows not seen before, and never change one. A glob covers the log tables to come too.
      public.log_*:
        mergeStrategy: append
        watermark: logged_at
        loadGroup: logs

      # An exact name beats a glob.
      public.log_debug:
        enabled: false
