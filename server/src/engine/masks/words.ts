/** Users' stored masks depend on these lists, so they never change. None is longer than `LONGEST` allows. */

export const FIRST_NAMES =
  `Abena Adil Ailsa Alba Amaru Anouk Arjun Asta Bao Benedek Birte Bodil Bruna Caio Cerys Chidi Dagny
  Dalia Davit Dilan Eamon Edda Eilif Elif Emeka Enno Esra Farid Fenna Filipa Gael Goran Greta Hamza Haruki Hedda Idris Ilse
  Imani Inigo Isaura Janne Joaquim Jorun Kaisa Kamal Keiko Kofi Lasse Leilani Liron Luan Maeve Malin Mateus Meera Milos Nadir
  Neva Nuno Oda Oisin Olena Orla Paavo Pilar Priya Quim Radu Rania Renzo Rhona Runa Saoirse Selim Signe Sora Sunniva Taavi
  Tamsin Tariq Thandi Tiago Ulla Umut Vanja Vera Vidar Wanjiru Wim Xenia Yara Yusuf Zainab Zeno Zofia`.split(/\s+/);

export const LAST_NAMES =
  `Alderbeck Ashgrove Barleyby Birchmere Brackwell Brindlow Calderby Cindermoor Clovering Coldbrook
  Dalewick Dunmarsh Eldercombe Elmhollow Fallowby Fenwarden Fernhythe Flintcombe Foxmere Gorsewell Greyfold Hallowby
  Harrowgill Hazelrigg Heathwick Hollowmere Ivybeck Junipero Kestrelby Kilnworth Larchfield Larkmead Lindenow Longmere
  Maplecote Marlbeck Meadowby Millgarth Mossgrove Nettlefold Northmere Oakhollow Orchardby Otterbeck Pebblewick Pinegarth
  Quarrell Quillby Ravenmere Reedholm Rookwell Rowanby Rushmead Saltgarth Sedgecombe Sloeberry Starmead Stonemere Tarnwick
  Thistleby Thornmead Tidewell Umberley Vetchley Wainbeck Westerfold Whinmoor Willowby Windlow Wrenmead Yarrowby Yewcroft`.split(
    /\s+/,
  );
