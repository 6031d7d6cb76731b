<scene version="3.0.0">
  <include filename="view.inc"/>
  <bsdf type="twosided" id="colors">
    <bsdf type="diffuse">
      <texture type="bitmap" name="reflectance">
        <string name="filename" value="colors.png"/>
      </texture>
    </bsdf>
  </bsdf>
  <emitter type="directional">
    <vector name="direction" x="-0.6" y="-0.3" z="-1"/>
    <rgb name="irradiance" value="3"/>
  </emitter>
  <shape type="ply">
    <string name="filename" value="tent.ply"/>
    <transform name="to_world">
      <rotate x="1" angle="70"/>
      <scale value="0.85"/>
      <translate value="-1.9 1 0"/>
    </transform>
    <ref id="colors"/>
  </shape>
  <shape type="ply">
    <string name="filename" value="tent.ply"/>
    <boolean name="face_normals" value="true"/>
    <transform name="to_world">
      <rotate x="1" angle="70"/>
      <scale value="-0.85 2 0.85"/>
      <translate value="0 1 0"/>
    </transform>
    <ref id="colors"/>
  </shape>
  <shape type="serialized">
    <string name="filename" value="tents.serialized"/>
    <integer name="shape_index" value="1"/>
    <transform name="to_world">
      <rotate x="1" angle="70"/>
      <scale value="0.85"/>
      <translate value="1.9 1 0"/>
    </transform>
    <ref id="colors"/>
  </shape>
  <shape type="obj">
    <string name="filename" value="roof.obj"/>
    <transform name="to_world">
      <rotate x="1" angle="70"/>
      <scale value="0.85"/>
      <translate value="-1.9 -0.9 0"/>
    </transform>
    <ref id="colors"/>
  </shape>
  <shape type="obj">
    <string name="filename" value="roof.obj"/>
    <boolean name="flip_tex_coords" value="false"/>
    <transform name="to_world">
      <rotate x="1" angle="70"/>
      <scale value="0.85 0.5 0.85"/>
      <translate value="0 -0.9 0"/>
    </transform>
    <ref id="colors"/>
  </shape>
  <shape type="serialized">
    <string name="filename" value="tents.serialized"/>
    <transform name="to_world">
      <rotate x="1" angle="70"/>
      <scale value="0.85"/>
      <translate value="1.9 -0.9 0"/>
    </transform>
    <ref id="colors"/>
  </shape>
</scene>
