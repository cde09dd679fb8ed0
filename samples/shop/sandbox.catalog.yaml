# A workspace: a sandbox with one customer's orders, and a batch that keeps everything fresh.
#
#   tidemark populate support --dry-run              each table's filter and row count
#   tidemark populate support --param customer=12    fill it for another customer
#   tidemark query "select * from support.orders"
#   tidemark batch run nightly                       load, merge and populate now

workspaces:
  support:
    purpose: Reproduce a customer's problem
    schemas:
      support: # created in the target, with keys, indexes and defaults
        shop: [public.customers, public.orders, public.products]
    tableFilters:
      - { filter: id = $customer, tables: [customers] }
      - { filter: customer_id = $customer, tables: [orders] }
    parameters:
      customer: 7

batches:
  nightly:
    schedule: 0 2 * * * # for tidemark schedule
    timezone: Europe/Berlin
    steps:
      - load: [shop]
      - merge: [tracking]
      - populate: support
